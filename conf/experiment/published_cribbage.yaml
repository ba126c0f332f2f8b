# @package _global_
# The recipe of github.com/joonhee0416/Neural-Networks-for-Cribbage-Agent. Its pegging rules and
# crib tables were not published with it, so these are ours.
defaults:
  - override /game: cribbage
  - override /optimizer: adam

encoding:
  dealer: false
player:
  average_over_cut: false
  endgame_factor: 4
  endgame_from: 112
learner:
  batch_size: 70
epochs: 100
audit_every: 10
