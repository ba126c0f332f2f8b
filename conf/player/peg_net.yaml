# Cribbage: the expert's keep, and the card that the network values most.
_target_: smallwits.cribbage.learning.peg_net.PegNetAgent
opponent: ${oc.select:data.opponent,greedy}  # Whom its keep expects: greedy or sound.
