defaults:
  - _self_
  - optional rate@_here_: ${game}_${model}_${learner}  # Release 1's, for a user's own files.

_target_: torch.optim.Adam
lr: ${oc.select:adam_lr,1e-4}  # A preset may set adam_lr.
amsgrad: true
weight_decay: 0
