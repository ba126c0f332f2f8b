# @package _global_
picks:
  model: table
games: 200000
audit_every: 5000
