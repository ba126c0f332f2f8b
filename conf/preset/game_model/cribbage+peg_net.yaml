# @package _global_
epochs: 12
audit_every: 4
learner:
  batch_size: 256
  validation: 0.02
evaluator:
  games: 50000
  probe_games: 2000
