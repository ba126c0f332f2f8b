# @package _global_
epochs: 15
audit_every: 5
learner:
  batch_size: 512
  validation: 0.05
