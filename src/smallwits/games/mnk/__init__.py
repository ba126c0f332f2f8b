"""The m,n,k games: k in a row on a board of m by n."""

from smallwits.games.mnk.rules import MNK

__all__ = ["MNK"]
