# @package _global_
# For a run that needs no scheduler.
scheduler: null
