"""Features -> numbers, and the updates that train them. Nothing here knows a game."""

from smallwits.models.lbfgs import LBFGS
from smallwits.models.matchboxes import Matchboxes
from smallwits.models.mlp import MLP
from smallwits.models.neighbours import NearestNeighbours
from smallwits.models.residual import ResidualMLP

__all__ = ["LBFGS", "MLP", "Matchboxes", "NearestNeighbours", "ResidualMLP"]
