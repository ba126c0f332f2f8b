"""No network at all."""


class Table:
    """A number for each move of each position that the learner has met. They start at 0."""
