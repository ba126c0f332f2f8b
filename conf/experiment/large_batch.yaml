# @package _global_
# TD with few, large updates. Use it on a GPU or with your own model, where updates use autograd.
compiled: false
optimizer:
  lr: 5e-3
learner:
  parallel_games: 2000
  batch_size: 256
