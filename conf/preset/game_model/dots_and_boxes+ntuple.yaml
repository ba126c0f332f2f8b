# @package _global_
# Who wins turns on most of the lines at once, which tuples of 6 cannot see.
model:
  tuples: 20
  length: 10
