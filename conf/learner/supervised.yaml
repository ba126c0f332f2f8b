# Fit a model to a data set.
_target_: smallwits.learners.supervised.Supervised
batch_size: 64  # optimizer=lbfgs and model=knn use all the rows at once.
validation: 0  # The share of rows held out from training, to measure the validation loss.
max_grad_norm: null  # Scale each gradient down to at most this norm.
