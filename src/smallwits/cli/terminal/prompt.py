"""Reads a person's answer in the terminal."""

import sys


def ask(question: str) -> str:
    """Returns the answer in lower case. Raises EOFError if the person quits or the input ends."""
    try:
        answer = input(question).strip().lower()
    except UnicodeDecodeError:
        return "?"
    except EOFError:
        print()
        raise
    if not sys.stdin.isatty():
        print(answer)  # Piped input is not echoed, so print it to keep the transcript readable.
    if answer in ("q", "quit", "exit"):
        raise EOFError
    return answer
