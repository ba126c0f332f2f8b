# Each weight has its own step size, which shrinks the more it is updated. That suits model=ntuple.
_target_: torch.optim.Adagrad
lr: 2e-2
initial_accumulator_value: 1e-2
