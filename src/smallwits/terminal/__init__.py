"""`evaluate`, `analyze` and `play` for any board game."""
