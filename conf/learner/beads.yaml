# Trains model=matchbox: after a game, each move made gains or loses beads, by the result.
_target_: smallwits.learners.matchbox.Beads
win: 3
tie: 0
loss: -1
when_empty: refill  # What an empty box does: refill, resign, or guess (a random move, and it stays empty).
boost: 0  # Extra beads for a move that wins at once.
clear_others: false  # true: a move that wins at once removes the other moves' beads from its box.
opponent: self  # Or random, or perfect.
seat: both  # The learner's side, unless opponent=self: x, o, or both in turn.
