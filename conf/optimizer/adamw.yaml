# Adam with weight decay that is applied apart from the gradient.
_target_: torch.optim.AdamW
lr: 1e-4
weight_decay: 1e-2
