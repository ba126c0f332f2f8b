# @package _global_
games: 20000
audit_every: 500
