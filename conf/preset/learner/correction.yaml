# @package _global_
picks:
  model: ntuple
epochs: 40
audit_every: 1
