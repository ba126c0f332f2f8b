# @package _global_
picks:
  model: mlp
games: 400000
adam_lr: 3e-3
