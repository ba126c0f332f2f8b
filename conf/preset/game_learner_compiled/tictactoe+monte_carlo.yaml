# @package _global_
# As for td, so that a sweep over the two compares the learners alone.
games: 100000
learner:
  parallel_games: 1
