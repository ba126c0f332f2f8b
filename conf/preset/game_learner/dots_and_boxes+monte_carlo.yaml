# @package _global_
# As for td, so that a sweep over the two compares the learners alone.
games: 200000
adam_lr: 3e-4
learner:
  exploration: 0.2  # With more, the result says little about a move.
