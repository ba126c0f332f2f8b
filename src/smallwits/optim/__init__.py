"""Losses, optimizers and the code that steps them. Nothing here depends on a game."""

from smallwits.optim.lbfgs import LBFGS
from smallwits.optim.muon import Muon

__all__ = ["LBFGS", "Muon"]
