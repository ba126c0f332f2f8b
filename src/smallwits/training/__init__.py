"""The one training loop, and the run folder that it fills."""
