"""TD that searches for the games in which its agent does worst, and trains on those games."""

from smallwits.learners.refutation.self_play import Refutation

__all__ = ["Refutation"]
