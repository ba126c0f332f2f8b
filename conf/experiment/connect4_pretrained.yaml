# @package _global_
# Makes agent=connect4_pretrained, by self-play alone: many positions, each searched briefly.
defaults:
  - override /game: connect4
  - override /model: policy_value_net
  - override /optimizer: muon

model:
  blocks: 4
  gated: true
optimizer:
  lr: 4e-3
learner:
  simulations: 16
  opening_moves: 14
  parallel_games: 2000
  replay_size: 3000000
  replay_ratio: 3
  batch_size: 4096
  replayed_share: 0.25
  averaged_share: 0.1
  mixed_precision: true
games: 500000
audit_every: 50000
