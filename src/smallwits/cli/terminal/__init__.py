"""What the terminal shows and asks, for any board game."""
