"""Position -> move."""

from smallwits.agents.agent import Agent
from smallwits.agents.classifier import ClassifierAgent
from smallwits.agents.pegging import PeggingAgent

__all__ = ["Agent", "ClassifierAgent", "PeggingAgent"]
