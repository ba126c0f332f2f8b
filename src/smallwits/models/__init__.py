"""The models that `model=` can name. Nothing here depends on a game."""

from smallwits.models.conv import ConvNet
from smallwits.models.line_net import LineNet
from smallwits.models.matchboxes import Matchboxes
from smallwits.models.mlp import MLP
from smallwits.models.neighbours import NearestNeighbours
from smallwits.models.ntuple import NTupleNetwork
from smallwits.models.residual import ResidualMLP
from smallwits.models.table import Table

__all__ = [
    "MLP",
    "ConvNet",
    "LineNet",
    "Matchboxes",
    "NTupleNetwork",
    "NearestNeighbours",
    "ResidualMLP",
    "Table",
]
