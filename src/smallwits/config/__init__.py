"""Composes a config with Hydra, checks it, and builds the parts that it names."""
