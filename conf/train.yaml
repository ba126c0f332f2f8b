defaults:
  - common
  - _self_
  - optional tuned: ${game}_${model}_${learner}
  - experiment: null
  - override evaluator: audit
  - override optimizer: amsgrad
  - override encoding: onehot
  - override learner: td
  - override model: value_net
  - override game: tictactoe

seed: 0
games: 1000000  # The budget of a learner that plays.
epochs: 200  # The budget of a learner that studies a data set.
audit_every: null  # Audit, log and save this often. null: 20,000 games or 10 epochs.
device: cpu
threads: 1
compiled: true  # false forces autograd.
resume: null

hydra:
  help:
    header: |
      Train an agent and audit it. With -m, key=a,b sweeps. Pick from these with group=option:

      $APP_CONFIG_GROUPS
