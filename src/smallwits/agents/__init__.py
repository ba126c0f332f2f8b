"""Agents for any board game: untrained ones such as random, and those that play from a model."""

from smallwits.agents.classifier import ClassifierAgent
from smallwits.agents.searching import SearchAgent

__all__ = ["ClassifierAgent", "SearchAgent"]
