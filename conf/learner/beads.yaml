# After a game, each move made gains or loses beads.
_target_: smallwits.learners.matchbox.Beads
win: 3
tie: 0
loss: -1
when_empty: refill  # What an empty box does: refill, resign, or guess (a random move, and it stays empty).
boost: 0  # More beads for a move that wins on the spot.
clear_others: false  # true: such a move also removes the other moves' beads from its box.
opponent: self  # Or random, or perfect.
seat: both  # Its seat against an opponent other than self: x, o, or both in turn.
