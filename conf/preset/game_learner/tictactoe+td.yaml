# @package _global_
# A game at a time, since errors are then fresh and the updates go where they are needed.
games: 160000
learner:
  exploration: 0.9
  update_per_error: 30
  parallel_games: 1
