_target_: torch.optim.SGD
lr: 1e-2
weight_decay: 0
