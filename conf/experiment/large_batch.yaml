# @package _global_
# The default recipe in few, large updates: for autograd, and so for a GPU or your own model.
compiled: false
optimizer:
  lr: 1e-2
learner:
  parallel_games: 1000
  batch_size: 256
