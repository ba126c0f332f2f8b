"""Matchboxes of beads, as in MENACE."""

from smallwits.learners.matchbox.learner import Beads

__all__ = ["Beads"]
