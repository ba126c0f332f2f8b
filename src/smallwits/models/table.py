"""`model=table`, for Q-learning and SARSA."""


class Table:
    """Selects a table of Q values in place of a network. `TableAgent` holds the table itself."""
