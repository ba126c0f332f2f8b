# @package _global_
games: 6000
audit_every: 6000
model:
  width: 64
learner:
  simulations: 16
  opening_moves: 5
  horizon: 0
  parallel_games: 500
  reuse: 20
  batch_size: 256
player:
  simulations: 128  # Too few for an untrained network to be unbeatable.
