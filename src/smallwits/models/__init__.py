"""Features -> numbers, and the updates that train them. Nothing here knows a game."""

from smallwits.models.mlp import MLP

__all__ = ["MLP"]
