"""Asks the person at the terminal."""

import sys


def ask(question: str) -> str:
    """Their answer, in lower case. Raises EOFError when they quit or the input ends."""
    try:
        answer = input(question).strip().lower()
    except UnicodeDecodeError:
        return "?"
    except EOFError:
        print()
        raise
    if not sys.stdin.isatty():
        print(answer)  # A pipe does not echo.
    if answer in ("q", "quit", "exit"):
        raise EOFError
    return answer
