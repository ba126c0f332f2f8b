defaults:
  - _self_
  - optional rate@_here_: ${game}_${model}_${learner}  # For a combination that needs another.

_target_: torch.optim.Adam
lr: 1e-4
amsgrad: true
weight_decay: 0
