# @package _global_
epochs: 1
