# @package _global_
epochs: 15
audit_every: 5
adam_lr: 1e-3
learner:
  batch_size: 512
  validation: 0.05
