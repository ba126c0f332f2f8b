"""Temporal-difference and Monte Carlo learning of a value network, by self-play."""

from smallwits.learners.td.learner import TDLearner
from smallwits.learners.td.online import OnlineTD

__all__ = ["OnlineTD", "TDLearner"]
