# @package _global_
# The least exploitable network that we have trained in phantom tic-tac-toe.
defaults:
  - override /game: phantom_tictactoe
  - override /learner: mirror_descent

games: 30000000
audit_every: 3000000
model:
  hidden: [128, 128]
optimizer:
  lr: 2e-3
learner:
  parallel_games: 1000
  exploration: 0
  td_lambda: 0.9
  entropy_weight: 0.05
  final_entropy_weight: 0.05
  value_loss_weight: 0.5
  fit: squared
  updates_per_round: 1
  average_updates: 0
