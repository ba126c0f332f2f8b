# Fit a model to a data set.
defaults:
  - override /encoding@_global_.encoding: lines
  - override /data@_global_.data: move_labels
  - override /player@_global_.player: classifier

_target_: smallwits.learners.supervised.Supervised
batch_size: 64
validation: 0  # The share of rows held out of the agent's own fit.
