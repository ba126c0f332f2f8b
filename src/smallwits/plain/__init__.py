"""Runs a `PlainGame` as a batched `Game`."""
