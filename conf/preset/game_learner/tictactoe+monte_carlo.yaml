# @package _global_
# As for td, so that a sweep over the two compares the learners alone.
games: 600000
