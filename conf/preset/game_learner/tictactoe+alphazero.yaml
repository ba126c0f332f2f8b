# @package _global_
games: 6000
audit_every: 6000
learner:
  simulations: 16
  opening_moves: 5
  td_lambda: 0
  parallel_games: 500
  replay_ratio: 20
  batch_size: 256
player:
  simulations: 128  # Too few for an untrained network to be unbeatable.
