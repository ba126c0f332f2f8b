# What every command shares.
defaults:
  - _self_
  - override hydra/job_logging: none

trust: []  # Your own modules that a stored run is allowed to import.

hydra:
  output_subdir: null  # No .hydra/ folder: a run writes its own config.yaml.
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}-sweep
  callbacks:
    one_sweep_per_folder:
      _target_: smallwits.training.sweep_plan.OneSweepPerFolder
  hydra_logging:
    loggers:
      alembic: {level: WARNING}
      fontTools: {level: WARNING}
      matplotlib: {level: WARNING}
  help:
    template: |
      ${hydra.help.header}
      Change any of these with key=value; docs/commands.md and docs/config.md explain them.

      $CONFIG
