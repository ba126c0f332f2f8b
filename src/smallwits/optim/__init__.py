"""Losses, optimizers, schedules and the code that steps them. Nothing here depends on a game."""

from smallwits.optim.lbfgs import LBFGS
from smallwits.optim.muon import Muon
from smallwits.optim.schedules import Cosine, Linear, Schedule

__all__ = ["LBFGS", "Cosine", "Linear", "Muon", "Schedule"]
