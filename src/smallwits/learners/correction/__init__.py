"""The correction learner: a solver corrects the mistakes in the agent's own games."""

from smallwits.learners.correction.learner import Correction

__all__ = ["Correction"]
