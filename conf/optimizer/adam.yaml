_target_: torch.optim.Adam
lr: 1e-4
amsgrad: false
weight_decay: 0
