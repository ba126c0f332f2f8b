# @package _global_
games: 200000
adam_lr: 3e-4
