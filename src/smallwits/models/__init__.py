"""Architectures: features -> numbers. Nothing here knows a game."""

from smallwits import compat
from smallwits.models.matchboxes import Matchboxes
from smallwits.models.mlp import MLP
from smallwits.models.neighbours import NearestNeighbours
from smallwits.models.residual import ResidualMLP

__all__ = ["MLP", "Matchboxes", "NearestNeighbours", "ResidualMLP"]

compat.export_moved_names(globals())
