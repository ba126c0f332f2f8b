# @package _global_
# As for td, so that a sweep over the two compares the learners alone.
games: 200000
adam_lr: 3e-4
