# @package _global_
# The least exploitable network that we have trained in phantom tic-tac-toe, in ten minutes of one core.
defaults:
  - override /game: phantom_tictactoe
  - override /learner: mirror_descent

games: 24000000
audit_every: 4000000
model:
  hidden: [128, 128]
optimizer:
  lr: 3e-3
learner:
  parallel_games: 2000
  exploration: 0
  td_lambda: 0.7
  entropy_weight: 0.1
  final_entropy_weight: 0.035
  value_loss_weight: 0.5
  fit: squared
  updates_per_round: 1
  average_updates: 0
