"""Monte Carlo tree search over many positions at once, for any rules."""

from smallwits.search.search import Findings, Judge, search

__all__ = ["Findings", "Judge", "search"]
