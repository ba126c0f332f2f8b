# @package _global_
# Trains agent=connect4_proved: self-play, and then corrections from the solver.
# The finished networks need no look-up table of exceptions.
defaults:
  - override /game: connect4
  - override /model: ntuple
  - override /learner: correction
  - override /encoding: threats
  - override /optimizer: adagrad

learner:
  self_play_epochs: 15
  games_per_epoch: 100000
  opening_moves: 10
  quick_moves: 16
  margin: 0.01  # Small, as the network cannot separate millions of close moves by more.
