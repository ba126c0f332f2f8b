# @package _global_
picks:
  encoding: planes
