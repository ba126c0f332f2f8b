# @package _global_
# The recipe of github.com/SSithub/TicTacToe_NeuralNetwork.
defaults:
  - override /learner: monte_carlo

games: 1000000
encoding:
  mover_view: false
  symmetry: false
learner:
  exploration: 0.5
  discount: 1
  finished_by_rules: false
  update_per_error: null
  parallel_games: 1
