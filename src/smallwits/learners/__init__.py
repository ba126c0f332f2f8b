"""The learning algorithms, a folder each. `rounds.py` has the loop that most of them share."""
