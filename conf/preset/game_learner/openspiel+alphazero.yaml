# @package _global_
games: 6000
learner:
  opening_moves: 6
  parallel_games: 500
player:
  simulations: 64
