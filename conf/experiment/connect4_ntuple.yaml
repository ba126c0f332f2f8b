# @package _global_
# Self-play alone, tuned to win as the first player against a perfect defender.
# Moves are sampled from a softmax, so that training meets each plausible reply.
defaults:
  - override /game: connect4
  - override /model: ntuple
  - override /encoding: threats

optimizer:
  lr: 1e-2
learner:
  exploration: 0.04
  temperature: 0.03
  opening_moves: 0
games: 3000000
audit_every: 250000
