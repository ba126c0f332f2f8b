"""Temporal-difference and Monte Carlo learning of a value network, by self-play."""

from smallwits.learners.td.learner import TDLearner

__all__ = ["TDLearner"]
