# @package _global_
# Rounds of 2,000 games, batches of 256 positions and a high learning rate.
optimizer:
  lr: 5e-3
learner:
  parallel_games: 2000
  batch_size: 256
