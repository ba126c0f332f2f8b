# @package _global_
model:
  hidden: [64, 32]
  activation: relu
