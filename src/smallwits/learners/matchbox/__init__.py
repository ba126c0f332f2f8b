"""Matchboxes of beads, as in MENACE."""
