# The learning rate stays at optimizer.lr.
_target_: smallwits.optim.Schedule
warmup: 0  # The share of the budget over which the rate first rises from 0.
