# @package _global_
# For a run that needs no encoding.
encoding: null
