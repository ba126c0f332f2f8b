"""Exact computation for any board game: its size, its solution, and walks over its positions."""
