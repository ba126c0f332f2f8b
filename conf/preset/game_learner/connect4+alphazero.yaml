# @package _global_
adam_lr: 2e-3
