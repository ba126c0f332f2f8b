# @package _global_
picks:
  model: ntuple
