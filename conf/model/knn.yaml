# Answers as the k nearest rows of the data do.
defaults:
  - override /learner@_global_.learner: supervised
  - override /optimizer@_global_.optimizer: null

_target_: smallwits.models.NearestNeighbours
k: 1
