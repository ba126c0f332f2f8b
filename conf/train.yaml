defaults:
  - common
  - _self_
  # A group's option may pick other options in the groups above it.
  - player: null
  - data: null
  - evaluator: audit
  - optimizer: amsgrad
  - encoding: onehot
  - learner: td
  - preset/game@_global_: null
  - usual@_global_: null  # Release 1's name for preset/game, for a user's own files.
  - model: value_net
  - game: tictactoe
  # Values that suit a learner or a model, in any game or in one. A later line wins.
  - optional preset/learner: ${learner}
  - optional preset/game_learner: ${game}+${learner}
  - optional preset/game_learner_compiled: ${game}+${learner}
  - optional preset/model: ${model}
  - optional preset/game_model: ${game}+${model}
  - optional tuned: ${game}_${model}_${learner}  # Release 1's presets, for a user's own files.
  - experiment: null

seed: 0
games: 1000000  # The budget of a learner that plays.
epochs: 200  # The budget of a learner that studies a data set.
folds: null  # Cross-validate in so many folds,
folds_by: rows  # split by rows, board or symmetry.
audit_every: null  # Audit, log and save this often. null: 20,000 games or 10 epochs.
device: cpu
threads: 1
compiled: true  # false forces autograd.
resume: null
objective: null  # The tag of result.json that hydra/sweeper=optuna is to minimize.

hydra:
  help:
    header: |
      Train an agent and audit it. With -m, key=a,b sweeps. Pick from these with group=option:

      $APP_CONFIG_GROUPS
