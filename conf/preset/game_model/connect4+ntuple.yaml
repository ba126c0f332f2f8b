# @package _global_
picks:
  encoding: threats
learner:
  exploration: 0.1
  opening_moves: 10
games: 200000
adagrad_lr: 2e-2
