"""Makes what people type acceptable to Hydra's parser."""

import os
import re
from collections.abc import Sequence
from itertools import pairwise

from hydra._internal.utils import get_args_parser
from hydra.core.override_parser.types import Quote, QuotedString

from smallwits.core.errors import UserError

TEXT_KEYS = {
    "agent",
    "opponent",
    "baseline",
    "position",
    "hand",
    "cut",
    "played",
    "thrown",
    "resume",
    "host",
    "runs",
    "out",
    "path",
    "game.name",
    "data.path",
    "evaluator.path",
    "positions",
    "hydra.run.dir",
    "hydra.sweep.dir",
}
"""Their values are text. Hydra would reject `données`, `run (1)` or `x|o`, and read 007 as 7."""
LIST_KEYS = {"runs"}
FOLDER_KEYS = {"hydra.run.dir", "hydra.sweep.dir"}
SWEEP = {"-m", "--multirun", "hydra.mode=MULTIRUN"}
SWITCHES = {"-m", "--multirun", "-r", "--run"}


def quoted(arguments: Sequence[str]) -> list[str]:
    """The overrides and then the flags, since argparse takes overrides on one side only."""
    sweep = not SWEEP.isdisjoint(arguments)
    overrides, flags = [], []
    for before, argument in pairwise(["", *arguments]):
        is_value = before[:1] == "-" and before not in SWITCHES and "=" not in before + argument
        if (flag := re.match(r"--(\w+)", argument)) and not _is_hydras(flag[1]):
            raise UserError(f"{flag[0]} is no flag; write a setting as {flag[1]}=VALUE")
        if argument.startswith("-") or is_value:
            flags.append(argument)
        else:
            overrides.append(_quote(argument, sweep))
    return [*overrides, *flags]


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _is_hydras(start: str) -> bool:
    """A flag may be cut short."""
    return f"--{start}" in get_args_parser().format_usage()


def _quote(argument: str, sweep: bool) -> str:
    key, _, value = argument.partition("=")
    if key.lstrip("+") not in TEXT_KEYS or value in ("", "null"):
        return argument
    if key.lstrip("+") in FOLDER_KEYS:  # These are patterns, so `${now:...}` stays.
        folder = value[1:-1] if _is_quoted(value) else value
        return f"{key}={_in_quotes(os.path.expanduser(folder))}"  # noqa: PTH111
    if key in LIST_KEYS and value[0] + value[-1] == "[]":
        return f"{key}=[{','.join(_text(item.strip()) for item in _items(value[1:-1]))}]"
    return f"{key}={','.join(map(_text, _items(value) if sweep else [value]))}"


def _items(values: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    return re.findall(
        r"""(?: *'[^']*'(?=,|$)| *"[^"]*"(?=,|$)|\[[^\]]*\]|\([^)]*\)+|[^,])+""", values
    )


def _text(value: str) -> str:
    return value if _is_quoted(value) else _in_quotes(value.replace("${", r"\${"))


def _is_quoted(value: str) -> bool:
    return value.startswith(("'", '"'))


def _in_quotes(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()
