"""Commands for the user to type next, as they would work in this shell."""

import shlex
import shutil
import sys
from pathlib import Path

from smallwits.core.run_files import short_path


def next_command(command: str, *arguments: str) -> str:
    from_checkout = Path(sys.argv[0]).suffix == ".py" and Path(sys.argv[0]).parent.name == "src"
    start = (
        [_program("python"), "-m", f"src.{command}"]
        if from_checkout
        else [_program("smallwits"), command]
    )
    return shlex.join([*start, *arguments])


def tensorboard_command(folder: Path) -> str:
    return shlex.join([_program("tensorboard"), "--logdir", str(short_path(folder))])


def _program(name: str) -> str:
    """A program's name, or its path if the virtual environment is not active, as under make."""
    ours = Path(sys.executable).with_name(name)
    return str(short_path(ours)) if ours.exists() and shutil.which(name) != str(ours) else name
