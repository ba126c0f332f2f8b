"""Self-play with tree search."""
