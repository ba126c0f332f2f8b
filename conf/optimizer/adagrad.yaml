# Each weight has its own step, which shrinks as it is used: for model=ntuple.
_target_: torch.optim.Adagrad
lr: 2e-2
initial_accumulator_value: 1e-2
