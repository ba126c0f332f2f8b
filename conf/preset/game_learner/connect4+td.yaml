# @package _global_
games: 40000
audit_every: 5000
adam_lr: 1e-3
learner:
  exploration: 0.15
  discount: 0.99
  update_per_error: null
  batch_size: 128
