"""`UserError`, which commands print as one line instead of a traceback, and its helpers."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class UserError(ValueError):
    """Bad input. The message names the cause and the fix."""


def error_line(error: Exception) -> str:
    return f"error: {' '.join(str(error).splitlines())}"


def one_of(choices: Iterable[str]) -> str:
    """Joins the choices as in "a, b or c"."""
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def unknown_key(key: str, known: Iterable[str]) -> UserError:
    """The error for a misspelt config key. `known` holds the valid keys at the same level."""
    parent, dot, name = key.rpartition(".")
    names = sorted(known)
    if close := get_close_matches(name, names, n=1):
        return UserError(f"unknown key {key}; did you mean {parent}{dot}{close[0]}?")
    fix = f"choose {one_of(names)}" if names else f"this run has no {parent} with settings"
    return UserError(f"unknown key {key}; {fix}")


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raises UserError, with the pip command, if a module of an optional extra is missing."""
    if not all(map(find_spec, modules)):
        raise UserError(f"{purpose} needs the {extra} extra; install it: pip install '.[{extra}]'")
