# @package _global_
# For a run that needs no player.
player: null
