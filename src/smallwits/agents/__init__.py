"""Position -> move."""

from smallwits.agents.agent import Agent
from smallwits.agents.classifier import ClassifierAgent

__all__ = ["Agent", "ClassifierAgent"]
