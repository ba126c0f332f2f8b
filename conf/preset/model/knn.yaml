# @package _global_
epochs: 1  # There is nothing to learn.
