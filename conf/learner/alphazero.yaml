# Self-play with search. The network learns the search's moves and values.
defaults:
  - override /player@_global_.player: search
  - override /optimizer@_global_.optimizer: adam

_target_: smallwits.learners.AlphaZero
simulations: 32  # Per move of self-play.
opening_moves: 16  # A game starts with up to so many random moves.
horizon: 0.9  # A value target's weight on what came later. 0: its own search; 1: the result.
parallel_games: 1000  # A round. The network learns after each whole one.
replay_size: 1500000  # The most positions kept.
reuse: 6  # How often a position is learned from, on average.
batch_size: 512
