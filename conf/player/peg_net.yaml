# Cribbage: discards as agent=expert does, and plays the card that the network values most.
_target_: smallwits.cribbage.learning.peg_net.PegNetAgent
# The opponent assumed when discarding: greedy, or sound (plays by rules of thumb).
opponent: ${oc.select:data.opponent,greedy}
