# @package _global_
# With one game at a time the errors are fresh, so the updates go where they are needed.
games: 100000
learner:
  td_lambda: 0.9
  exploration: 0.7
  update_per_error: 60
  error_tolerance: 0.05
  parallel_games: 1
