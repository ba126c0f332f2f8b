# @package _global_
# For a run that needs no data set.
data: null
