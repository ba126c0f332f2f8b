"""Fitting a model to a data set."""

from smallwits.learners.supervised.learner import Supervised

__all__ = ["Supervised"]
