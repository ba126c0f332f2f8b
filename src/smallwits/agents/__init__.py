"""Position -> move."""

from smallwits.agents.agent import Agent
from smallwits.agents.classifier import ClassifierAgent
from smallwits.agents.peg_net import PegNetAgent
from smallwits.agents.pegging import PeggingAgent
from smallwits.agents.searching import SearchAgent

__all__ = ["Agent", "ClassifierAgent", "PegNetAgent", "PeggingAgent", "SearchAgent"]
