defaults:
  - common
  - parts
  - _self_

agent: null  # A run folder or a built-in name. null: the newest run, or in cribbage the expert.
seed: null

# Board games
seat: null  # Yours: x, who opens, or o.
best_move: null  # true: an agent that acts at random, as matchboxes do, keeps to its best moves.
simulations: null  # The difficulty of a searching agent. 0: its network alone.

# Cribbage
dealer: null  # true: you deal first.

hydra:
  run:
    dir: .
  help:
    header: "Play against an agent in the terminal: agent=RUN seat=x|o"
