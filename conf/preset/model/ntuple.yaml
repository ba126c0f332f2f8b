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
