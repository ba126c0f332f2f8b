"""Cribbage's rules: cards, scoring, and a compiled engine that plays one game or a batch."""
