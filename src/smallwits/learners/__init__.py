"""The ways an agent is taught."""

from smallwits.learners.learner import Learner
from smallwits.learners.self_play import SelfPlay

__all__ = ["Learner", "SelfPlay"]
