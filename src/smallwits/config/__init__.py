"""From a config to parts. The only code that knows Hydra."""
