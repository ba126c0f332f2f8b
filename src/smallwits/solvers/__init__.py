"""Exact answers for any game that fits in a table."""
