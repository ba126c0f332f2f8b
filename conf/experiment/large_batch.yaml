# @package _global_
# TD in few, large updates: for autograd, and so for a GPU or your own model.
compiled: null

compiled: false
optimizer:
  lr: 5e-3
learner:
  parallel_games: 2000
  batch_size: 256
