"""Exact methods for games with chance, hidden information or real pay-offs."""
