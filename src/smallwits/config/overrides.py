"""Makes what people type acceptable to Hydra's parser."""

from collections.abc import Sequence

from hydra.core.override_parser.types import Quote, QuotedString

TEXT_KEYS = {
    "agent",
    "opponent",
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
    "data.path",
    "evaluator.path",
    "positions",
    "hydra.run.dir",
    "hydra.sweep.dir",
}
"""Their values are text. Hydra would reject `données`, `run (1)` or `x|o`, and read 007 as 7."""
SWEEP_FLAGS = ("-m", "--multirun")


def quoted(arguments: Sequence[str]) -> list[str]:
    sweep = any(flag in arguments for flag in SWEEP_FLAGS)
    # argparse takes overrides on one side of a flag only.
    others = [_quote(argument, sweep) for argument in arguments if argument not in SWEEP_FLAGS]
    return ["--multirun", *others] if sweep else others


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _quote(argument: str, sweep: bool) -> str:
    key, _, value = argument.partition("=")
    if key not in TEXT_KEYS or value in ("", "null") or value[0] in "'\"[":
        return argument
    values = [value]
    if not key.startswith("hydra."):  # Hydra's own folders are patterns.
        value = value.replace("${", r"\${")
        values = value.split(",") if sweep else [value]
    return f"{key}={','.join(QuotedString(text, Quote.single).with_quotes() for text in values)}"
