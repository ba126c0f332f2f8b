# Cribbage: keeps the cards that the expert would, and plays the card that the network values most.
_target_: smallwits.cribbage.learning.peg_net.PegNetAgent
opponent: ${oc.select:data.opponent,greedy}  # The opponent assumed when it chooses what to keep: greedy or sound.
