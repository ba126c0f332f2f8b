# @package _global_
picks:
  encoding: symbols
learner:
  exploration: 0.3
  discount: 0.99
  td_lambda: 0.6
  update_per_error: null
  parallel_games: 1000
  batch_size: 1
games: 100000
adagrad_lr: 2e-3  # An update moves up to 800 weights together, so a higher rate saturates the tanh.
