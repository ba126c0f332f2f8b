"""Composes a config with Hydra, checks it, and builds its game, model, learner and so on."""
