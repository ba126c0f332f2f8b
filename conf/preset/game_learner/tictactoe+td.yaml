# @package _global_
games: 600000
