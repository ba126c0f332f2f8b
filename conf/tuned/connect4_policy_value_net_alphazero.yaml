# @package _global_
games: 12000
audit_every: 2000
