# @package _global_
# The least exploitable network that we have trained in Leduc. It takes ten minutes of one core.
defaults:
  - override /game: leduc
  - override /learner: mirror_descent

games: 40000000
audit_every: 2000000
model:
  hidden: [128, 128]
optimizer:
  lr: 1e-3
learner:
  parallel_games: 50000
  updates_per_round: 100
  average_updates: 20
