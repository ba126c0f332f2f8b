# The learning rate falls in a straight line, from optimizer.lr to 0 at the end of the budget.
_target_: smallwits.optim.Linear
warmup: 0  # The share of the budget over which the rate first rises from 0.
