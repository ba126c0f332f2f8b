# @package _global_
picks:
  model: table
games: 1000000
