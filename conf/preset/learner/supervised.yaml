# @package _global_
adam_lr: 3e-3
