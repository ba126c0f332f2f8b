# @package _global_
games: 12000
audit_every: 2000
model:
  width: 64
learner:
  simulations: 16
  opening_moves: 6
  parallel_games: 500
  reuse: 16
  batch_size: 256
player:
  simulations: 0  # A search alone solves this game, so only the network's own play says anything.
