"""Quotes and reorders command-line arguments, so that Hydra's parser accepts them."""

import os
import re
from collections.abc import Sequence
from itertools import pairwise

from hydra._internal.utils import get_args_parser
from hydra.core.override_parser.types import Quote, QuotedString

from smallwits.core.errors import UserError

TEXT_KEYS = {
    "agent",
    "agents",
    "adapter",
    "opponent",
    "baseline",
    "position",
    "hand",
    "cut",
    "played",
    "thrown",
    "resume",
    "init_from",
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
"""Keys whose values are text. Unquoted, `données` or `run (1)` is an error, and 007 means 7."""
LIST_KEYS = {"runs", "agents"}
FOLDER_KEYS = {"hydra.run.dir", "hydra.sweep.dir"}
SWEEP = {"-m", "--multirun", "hydra.mode=MULTIRUN"}
SWITCHES = {"-m", "--multirun", "-r", "--run"}


def quoted(arguments: Sequence[str]) -> list[str]:
    """Quotes the text values. The flags go last, as argparse allows no overrides after them."""
    sweep = not SWEEP.isdisjoint(arguments)
    overrides, flags = [], []
    for before, argument in pairwise(["", *arguments]):
        is_value = before[:1] == "-" and before not in SWITCHES and "=" not in before + argument
        if (flag := re.match(r"--(\w+)", argument)) and not _is_hydra_flag(flag[1]):
            raise UserError(f"{flag[0]} is not a flag; write a setting as {flag[1]}=VALUE")
        if argument.startswith("-") or is_value:
            flags.append(argument)
        else:
            overrides.append(_quote(argument, sweep))
    return [*overrides, *flags]


def with_resolved_output(arguments: Sequence[str]) -> list[str]:
    """Makes `--cfg job` print the values that a run would get, with no `${...}` left in them."""
    if not re.search(r"(^| )(--cfg|-c)[ =]job( |$)", " ".join(arguments)):
        return [*arguments]
    if any(re.fullmatch(r"resume=(?!null$).+", argument) for argument in arguments):
        raise UserError("a resumed run keeps its own config; read config.yaml in its folder")
    if {"-m", "--multirun"}.intersection(arguments):
        raise UserError("--cfg job shows one config; leave -m out, and give each key one value")
    return [*arguments, "--resolve"]


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _is_hydra_flag(start: str) -> bool:
    """Whether --START is one of Hydra's flags, or an abbreviation of one, such as --multi."""
    return f"--{start}" in get_args_parser().format_usage()


def _quote(argument: str, sweep: bool) -> str:
    key, _, value = argument.partition("=")
    if key.lstrip("+") not in TEXT_KEYS or value in ("", "null"):
        return argument
    if key.lstrip("+") in FOLDER_KEYS:  # A folder may use `${now:...}`, so `$` is not escaped.
        folder = value[1:-1] if _is_quoted(value) else value
        return f"{key}={_in_quotes(os.path.expanduser(folder))}"  # noqa: PTH111
    if key in LIST_KEYS and value[0] + value[-1] == "[]":
        return f"{key}=[{','.join(_text(item.strip()) for item in _items(value[1:-1]))}]"
    return f"{key}={','.join(map(_text, _items(value) if sweep else [value]))}"


def _items(values: str) -> list[str]:
    """Splits a list of values at the commas that are outside brackets and quotes."""
    return re.findall(
        r"""(?: *'[^']*'(?=,|$)| *"[^"]*"(?=,|$)|\[[^\]]*\]|\([^)]*\)+|[^,])+""", values
    )


def _text(value: str) -> str:
    return value if _is_quoted(value) else _in_quotes(value.replace("${", r"\${"))


def _is_quoted(value: str) -> bool:
    return value.startswith(("'", '"'))


def _in_quotes(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()
