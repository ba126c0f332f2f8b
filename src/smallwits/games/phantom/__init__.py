"""What phantom tic-tac-toe and Dark Hex share."""
