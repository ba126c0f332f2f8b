# Adam that divides by the largest second moment so far.
_target_: torch.optim.Adam
lr: 1e-4
amsgrad: true
weight_decay: 0
