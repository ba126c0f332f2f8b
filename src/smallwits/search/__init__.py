"""Tree search and minimax over many positions at once, for any rules."""

from smallwits import compat
from smallwits.search.mcts import PolicyValueFunction, SearchResult, search

__all__ = ["PolicyValueFunction", "SearchResult", "search"]

compat.export_moved_names(globals())
