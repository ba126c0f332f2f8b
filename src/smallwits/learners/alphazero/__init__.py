"""Self-play with tree search."""

from smallwits.learners.alphazero.learner import AlphaZero

__all__ = ["AlphaZero"]
