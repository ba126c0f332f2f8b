# @package _global_
# The recipe of github.com/Kuntal271/TicTacToe, by Prabhat Rayapati. Its file goes in data.path.
defaults:
  - override /model: mlp_1000
  - override /encoding: signed
  - override /optimizer: lbfgs

encoding:
  symmetry: false
player:
  move_rule: lowest
epochs: 200
folds: 10
