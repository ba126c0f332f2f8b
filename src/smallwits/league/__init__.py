"""Audits many agents, plays each against every other, and rates them."""
