"""Learning from its own refutations, with the solver as the teacher."""

from smallwits.learners.correction.learner import Correction

__all__ = ["Correction"]
