# @package _global_
picks:
  model: mlp
games: 60000
adam_lr: 1e-3
audit_every: 2500
