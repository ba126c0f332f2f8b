# Fit a model to a data set.
_target_: smallwits.learners.supervised.Supervised
batch_size: 64
validation: 0  # The share of rows held out of the agent's own fit.
