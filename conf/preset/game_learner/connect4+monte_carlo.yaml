# @package _global_
# As for td, so that a sweep over the two compares the learners alone.
games: 40000
audit_every: 5000
adam_lr: 1e-3
learner:
  exploration: 0.15
  discount: 0.99
  update_per_error: null
  batch_size: 128
