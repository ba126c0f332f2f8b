"""The command line. `main` runs Hydra, which passes each job to `job` in the command's file."""

import gc
import signal
import sys
import warnings
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from smallwits.core.errors import UserError, error_line, one_of

if TYPE_CHECKING:
    from smallwits.config.compose import Job

COMMANDS = {
    "train": "train an agent and audit it",
    "evaluate": "audit an agent, and play a match",
    "prove": "prove an agent in one seat, or find a game that refutes it",
    "league": "audit many agents, and rate them against each other",
    "play": "play against an agent in the terminal",
    "analyze": "show what an agent thinks of each move",
    "report": "turn a sweep into a table and plots",
    "serve": "play and train in the browser",
    "export": "write an agent as ONNX, or every position and its best moves",
    "rebuild": "regenerate a data file that ships with smallwits",
}
SIGNALLED = 128
"""Shells report death by a signal as this plus its number."""


def main(command: str | None = None) -> None:
    """Runs `smallwits COMMAND ...`. A launcher such as src/train.py passes the command itself."""
    arguments = sys.argv[1:]
    try:
        if command is None:
            if not arguments or arguments[0] in ("-h", "--help"):
                return print(_usage())
            command, *arguments = arguments
        if command not in COMMANDS:
            raise UserError(f"there is no command {command!r}; choose {one_of(COMMANDS)}")
        import_module("smallwits.config.compose").launch(command, arguments, partial(_run, command))
    except UserError as error:
        sys.exit(error_line(error))
    except KeyboardInterrupt as stop:
        sys.exit(SIGNALLED + getattr(stop, "signal_number", signal.SIGINT))


def _run(command: str, job: "Job") -> object:
    gc.set_threshold(100_000)  # By default, garbage collection takes a fifth of the start-up.
    # PyTorch is imported only here, so --help and a mistyped key do not wait for it.
    module = import_module(f"smallwits.cli.{command}")
    import_module("smallwits.runtime.jit").announce_compiling()
    with warnings.catch_warnings(), import_module("smallwits.runtime.memory").memory_errors():
        warnings.showwarning = lambda text, *_, **__: print(f"warning: {text}", file=sys.stderr)
        return module.job(job)


def _usage() -> str:
    commands = "\n".join(f"  {name:<10}{purpose}" for name, purpose in COMMANDS.items())
    return f"usage: smallwits COMMAND [key=value ...] [--help]\n\n{commands}"
