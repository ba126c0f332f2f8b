# After a game, each move made gains or loses beads.
_target_: smallwits.learners.matchbox.Beads
win: 3
tie: 0
loss: -1
when_empty: refill  # Or resign, or guess: move at random and stay empty.
boost: 0  # More beads for a move that wins on the spot.
clear_others: false  # Such a move empties its box of the other colours.
opponent: self  # Or random, or perfect.
seat: both  # Against those two: x, o, or both in turn.
