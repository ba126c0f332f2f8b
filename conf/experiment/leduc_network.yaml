# @package _global_
# The least exploitable network that we have trained in Leduc. It takes under ten minutes of one core.
defaults:
  - override /game: leduc
  - override /learner: mirror_descent

games: 54000000
audit_every: 2000000
model:
  hidden: [128, 128]
optimizer:
  lr: 2e-3
learner:
  parallel_games: 100000
  updates_per_round: 230
  average_updates: 15
