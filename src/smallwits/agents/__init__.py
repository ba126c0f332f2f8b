"""Position -> move."""

from smallwits.agents.agent import Agent

__all__ = ["Agent"]
