"""Losses, and the updates that lower them. Nothing here knows a game."""

from smallwits.optim.lbfgs import LBFGS

__all__ = ["LBFGS"]
