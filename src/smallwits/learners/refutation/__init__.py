"""Learning from its own refutations: walk what the agent's moves allow, and teach what fails."""

from smallwits.learners.refutation.self_play import Refutation

__all__ = ["Refutation"]
