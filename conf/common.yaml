# What every command shares. A model or a game may pick options for the groups above its own, so
# each command lists them all.
defaults:
  - evaluator: null
  - optimizer: null
  - encoding: null
  - learner: null
  - model: null
  - game: null
  - override hydra/job_logging: none
  - _self_

trust: []  # Your own modules, whose classes a stored run may load.

hydra:
  output_subdir: null  # A run writes its own config.yaml, once the folder is known to be free.
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}-sweep
  help:
    template: |
      ${hydra.help.header}
      Change any of these with key=value; docs/commands.md explains each.

      $CONFIG
