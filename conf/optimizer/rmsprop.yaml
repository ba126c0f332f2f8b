_target_: torch.optim.RMSprop
lr: 1e-4
momentum: 0
weight_decay: 0
