defaults:
  - common
  - parts
  - _self_

agent: null  # A run folder or a built-in name. null: the newest run.
opponent: null  # null: random, or in cribbage greedy.
games: 10000
best_move: null  # true: a matchbox agent plays its fullest colour, and draws no bead.
seed: 0

hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}-evaluate
  help:
    header: "Audit an agent and play a match: agent=RUN opponent=RUN|NAME"
