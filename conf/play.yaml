defaults:
  - common
  - parts
  - _self_

agent: null  # A run folder, a built-in name, or your own, as in bot.py:leftmost. null: the newest run, or in cribbage the expert.
move_seconds: null  # The time limit per move for an agent of your own. null: 30.
seed: null

# Any game but cribbage. The keys of a search or of solved positions need a board game.
seat: null  # Your seat: x, who moves first, or o.
best_move: null  # true: an agent that samples its moves plays only its top-rated ones.
simulations: null  # Per move, for an agent that searches. More is stronger. 0: no search.
depth: null  # How many moves agent=minimax looks ahead.

# Cribbage
dealer: null  # true: you deal first.

hydra:
  run:
    dir: .
  help:
    header: "Play against an agent in the terminal: agent=RUN seat=x|o"
