# @package _global_
picks:
  model: table
games: 500000
