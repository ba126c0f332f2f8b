# @package _global_
picks:
  model: mlp
games: 80000
adam_lr: 3e-3
audit_every: 2500
