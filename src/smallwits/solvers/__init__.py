"""Exact answers for any board game."""
