"""Finds what a name such as `bot.py:leftmost` or `package.module:name` stands for."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from smallwits.core.errors import UserError, one_of
from smallwits.outside.faults import FAULTS, summary


def find(source: str, name: str) -> object:
    """This runs the file or module, so the caller must have the user's consent."""
    is_file = source.lower().endswith(".py")
    module = _run_file(source_file(source)) if is_file else _import(source)
    if not hasattr(module, name):
        home = module.__name__
        own = [k for k, v in vars(module).items() if getattr(v, "__module__", "") == home]
        raise UserError(f"{source} has no {name}; {f'choose {one_of(own)}' if own else 'add it'}")
    return getattr(module, name)


def source_file(name: str) -> Path:
    """It may import the files beside it, as it could if it were run."""
    if not (path := Path(name).expanduser()).is_file():
        raise UserError(f"there is no file {name}; check its path")
    _look_in(path.resolve().parent)
    return path


@contextmanager
def loading(source: object) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except FAULTS as fault:
        raise UserError(f"loading {source} raised {summary(fault)}; mend that") from fault


def _import(module: str) -> ModuleType:
    _look_in(Path.cwd())  # An installed command does not look here.
    with loading(module):
        return importlib.import_module(module)


def _run_file(path: Path) -> ModuleType:
    """Under a name of its own, so that `random.py` or a second `bot.py` replaces nothing."""
    module = ModuleType(f"{path.stem}_agent")
    module.__file__, sys.modules[module.__name__] = str(path.absolute()), module
    with loading(path):
        # Python's own loader would miss a change made within a second of its cached copy.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _look_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
