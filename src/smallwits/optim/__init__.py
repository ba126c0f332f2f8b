"""Losses, and the updates that lower them. Nothing here knows a game."""

from smallwits.optim.lbfgs import LBFGS
from smallwits.optim.muon import Muon

__all__ = ["LBFGS", "Muon"]
