# Answers as the k nearest rows of the data do.
defaults:
  - override /learner@_global_.learner: supervised

_target_: smallwits.models.NearestNeighbours
k: 1
