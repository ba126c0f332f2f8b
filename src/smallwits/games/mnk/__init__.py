"""The m,n,k games."""

from smallwits.games.mnk.rules import MNK

__all__ = ["MNK"]
