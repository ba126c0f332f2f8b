"""Our games and agents, in the forms that other libraries read."""
