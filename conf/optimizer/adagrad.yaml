# Each weight has its own step, which shrinks as it is used: for model=ntuple.
_target_: torch.optim.Adagrad
lr: ${oc.select:adagrad_lr,2e-2}  # A preset may set adagrad_lr.
initial_accumulator_value: 1e-2
