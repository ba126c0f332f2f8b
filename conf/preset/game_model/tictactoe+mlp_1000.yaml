# @package _global_
epochs: 40
