"""Temporal-difference and Monte Carlo learning of a value network, by self-play."""
