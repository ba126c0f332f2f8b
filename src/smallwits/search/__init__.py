"""Tree search and minimax over many positions at once, for any rules."""

from smallwits.search.mcts import PolicyValueFunction, SearchResult, search

__all__ = ["PolicyValueFunction", "SearchResult", "search"]
