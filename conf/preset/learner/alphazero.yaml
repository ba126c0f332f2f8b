# @package _global_
# A searched game costs hundreds of plain ones, and teaches more.
games: 12000
audit_every: 2000
adam_lr: 3e-3
