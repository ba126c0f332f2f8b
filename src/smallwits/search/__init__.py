"""Monte Carlo tree search over many positions at once, for any rules."""

from smallwits.search.search import SearchResult, PolicyValueFunction, search

__all__ = ["SearchResult", "PolicyValueFunction", "search"]
