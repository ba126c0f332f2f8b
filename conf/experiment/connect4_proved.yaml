# @package _global_
# Makes agent=connect4_proved (0 stored exceptions): self-play, and then the solver's corrections.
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
  margin: 0.01  # The network could not give millions of close decisions a larger one.
