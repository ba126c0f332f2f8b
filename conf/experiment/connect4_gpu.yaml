# @package _global_
# AlphaZero with more parallel games, larger batches and a larger network, on a GPU.
# The search trees stay on the CPU.
defaults:
  - override /game: connect4
  - override /model: policy_value_net

device: cuda
model:
  width: 512
  blocks: 4
learner:
  simulations: 64
  parallel_games: 8000
  replay_size: 8000000
  batch_size: 2048
games: 2000000
audit_every: 80000
