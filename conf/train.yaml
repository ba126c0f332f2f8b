defaults:
  - common
  - _self_
  # ${paired:GROUP} is the option that presets.yaml gives that group, unless you name one.
  - player: ${paired:player}
  - data: ${paired:data}
  - evaluator: ${paired:evaluator}
  - scheduler: ${paired:scheduler}
  - optimizer: ${paired:optimizer}
  - encoding: ${paired:encoding}
  - learner: ${paired:learner}
  - model: ${paired:model}
  - game: tictactoe
  - ${preset_values:}  # The values that presets.yaml sets for those options.
  - experiment: null

seed: 0
games: 100000  # The budget of a learner that plays games.
epochs: 200  # The budget of a learner that fits a data set.
folds: null  # Cross-validate in this many folds.
folds_by: rows  # What is kept together in a fold: rows, board or symmetry.
audit_every: null  # Audit, log and save this often. null: every 20,000 games or 10 epochs.
device: cpu
threads: 1
compiled: true  # false: always update the weights by autograd, and never in Numba.
snapshots: false  # true: keep the agent of every audit. Name one as RUN@STEP.
init_from: null  # A run whose network's weights this one starts from.
resume: null  # A run folder to continue.
objective: null  # The tag of result.json that hydra/sweeper=optuna minimizes.

hydra:
  help:
    header: |
      Train an agent and audit it. With -m, key=a,b sweeps. Pick from these with group=option:

      $APP_CONFIG_GROUPS
