# L-BFGS, on all the rows at once. An epoch is one iteration.
_target_: smallwits.optim.LBFGS
penalty: 1e-4  # L2, as scikit-learn's alpha.
history: 10
