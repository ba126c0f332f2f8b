"""Losses, and the updates that lower them. Nothing here knows a game."""
