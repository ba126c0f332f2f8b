# @package _global_
# The classifier that does best on boards that it has never seen in any orientation.
defaults:
  - override /model: line_net
  - override /learner: supervised
  - override /encoding: planes
  - override /optimizer: adamw
  - override /scheduler: cosine

encoding:
  symmetry: false  # The network already treats every orientation alike.
optimizer:
  lr: 5e-3
  weight_decay: 0.1
scheduler:
  warmup: 0.1
learner:
  max_grad_norm: 1
epochs: 40
