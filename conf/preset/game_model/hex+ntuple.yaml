# @package _global_
adagrad_lr: 2e-2  # The tanh does not saturate here, and at size 4 a lower rate learns more slowly.
