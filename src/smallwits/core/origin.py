"""Tells smallwits' own classes from a user's."""


def is_built_in(part: object) -> bool:
    """Whether a game or agent is of one of smallwits' own classes, and not a user's subclass.

    The test suite covers the built-in classes, so some run-time checks are skipped for them.
    """
    return type(part).__module__.startswith("smallwits.")
