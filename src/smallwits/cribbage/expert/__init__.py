"""The strongest built-in agent.

It searches the pegging, and takes the game's score into account in every choice. See
docs/expert.md.
"""
