# @package _global_
picks:
  model: ntuple
epochs: 40
