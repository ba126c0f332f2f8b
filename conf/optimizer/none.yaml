# @package _global_
# For a run that needs no optimizer.
optimizer: null
