# @package _global_
# Errors go stale within a large round, so they earn fewer updates than with one game at a time.
games: 600000
learner:
  td_lambda: 0
  exploration: 0.8
  update_per_error: 6
  error_tolerance: 0
