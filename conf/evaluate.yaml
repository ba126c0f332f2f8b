defaults:
  - common
  - _self_

agent: null  # A run folder or a built-in name. null: the newest run.
opponent: random
games: 10000
seed: 0

hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}-evaluate
  help:
    header: "Audit an agent and play a match: agent=RUN opponent=random|perfect|RUN"
