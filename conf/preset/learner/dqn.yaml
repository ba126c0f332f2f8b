# @package _global_
picks:
  model: mlp
games: 100000
adam_lr: 1e-3
