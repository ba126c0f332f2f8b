defaults:
  - common
  - parts
  - _self_

agent: null  # A run folder or a built-in name. null: the newest run.
seat: x  # Yours. X opens.
best_move: false  # true: a matchbox agent plays its fullest colour, and draws no bead.
seed: null

hydra:
  run:
    dir: .
  help:
    header: "Play against an agent in the terminal: agent=RUN seat=x|o"
