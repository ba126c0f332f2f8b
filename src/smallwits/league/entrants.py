"""Turns the value of `agents=` into the list of a league's entrants."""

import os
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from glob import glob
from pathlib import Path

from smallwits.core.agent import BaseAgent
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame
from smallwits.outside.names import Code, is_onnx
from smallwits.runtime.progress import say
from smallwits.training.loading import load_consented
from smallwits.training.run import Run

MAX_ENTRANTS = 500
ROUTE = re.compile(r"(?:(kaggle|pettingzoo|openspiel):)?(.*)", re.DOTALL)
NO_TIME_LIMIT = 1e6
"""The agent's own process sets no limit, since the process that asks it keeps the time."""


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: str
    """As `agent=` takes it. With an adapter, it is a Python file alone."""
    adapter: str | None = None
    is_typed: bool = False
    """Whether the user named this very agent, so that its absence is a typing mistake."""

    @property
    def is_outside(self) -> bool:
        """Whether it is a user's code or model, which must run in a process of its own."""
        return bool(self.adapter or Code.named(self.agent) or is_onnx(self.agent))

    def load(self, game: BaseGame | None, trust: Collection[str]) -> BaseAgent:
        return load_consented(self.agent, game, trust, NO_TIME_LIMIT, adapter=self.adapter)

    def files(self) -> list[Path]:
        """The files that its name, or its adapter's, mentions."""
        if not self.is_outside:
            return [path for path in [Run.named(self.agent).checkpoint_path] if path.is_file()]
        codes = [Code.named(name) for name in (self.agent, self.adapter)]
        sources = [self.agent, *(code.source for code in codes if code)]
        words = (os.path.expanduser(word) for it in sources for word in (it, *it.split()))  # noqa: PTH111
        return [Path(word) for word in dict.fromkeys(words) if os.path.isfile(word)]  # noqa: PTH113


def find_entrants(agents: list[str], entry: str | None, adapter: str | None) -> list[Entrant]:
    """Each item is an agent's name, a folder, or a pattern such as `class/*/bot.py`."""
    if entry and adapter:
        raise UserError("entry= and adapter= both say how to call a file; give only one")
    if entry and not entry.isidentifier():
        raise UserError(f"entry={entry} is not a name; give a function's, as in entry=move")
    code = Code.named(adapter)
    if adapter and not (code and code.name and not code.route):
        raise UserError(f"adapter={adapter} names no function; write it as in adapter=cs50.py:wrap")
    reader = _Reader(entry, adapter, Path(code.source).expanduser().resolve() if code else None)
    found = [it for item in agents for it in reader.entrants(item, is_alone=len(agents) == 1)]
    found = [*{entrant.agent: entrant for entrant in found}.values()]
    if len(found) > MAX_ENTRANTS:
        raise UserError(f"a league takes {MAX_ENTRANTS} agents, not {len(found):,}; split them")
    uses = Counter(entrant.name for entrant in found)
    return [it if uses[it.name] == 1 else replace(it, name=it.agent) for it in found]


@dataclass(frozen=True)
class _Reader:
    entry: str | None
    adapter: str | None
    adapter_file: Path | None

    def entrants(self, item: str, is_alone: bool) -> list[Entrant]:
        route, place = ROUTE.fullmatch(item).groups()  # type: ignore[union-attr]
        path = Path(os.path.expanduser(place))  # noqa: PTH111  # Path raises for an unknown ~user.
        if _is_run(path):
            return _snapshots(item) if is_alone else [Entrant(item, item)]
        if os.path.isdir(path):  # noqa: PTH112  # Path raises for a long name.
            return self._in_folder(path, route)
        if "*" in place and not item.startswith("exec:"):
            return self._matching(str(path), route)
        entrant = self._entrant(item, path, route) if _is_python(path) else Entrant(item, item)
        return [replace(entrant, is_typed=True)]

    def _in_folder(self, folder: Path, route: str | None) -> list[Entrant]:
        found, left_out = [], []
        for path in sorted(folder.iterdir()):
            if path.name.startswith((".", "_")) or path.resolve() == self.adapter_file:
                continue
            inside = [it for it in path.glob("[!._]*") if _is_python(it)] if path.is_dir() else []
            if len(inside) > 1:
                raise UserError(
                    f"{path} has several Python files; say which to take from each folder, as in"
                    f' "agents={folder}/*/{max(inside).name}", or else give "agents={folder}/*.py"'
                )
            if inside or _is_run(path):
                found.append(self._entrant(path.name, inside[0] if inside else path, route))
            elif path.is_file() and (_is_python(path) or is_onnx(path)):
                found.append(self._entrant(path.stem, path, route))
            else:
                left_out.append(path.name)
        if not found:
            raise UserError(f"{folder} holds no agent; name a folder of Python files, or of runs")
        if left_out:
            say(f"Not agents, so left out of {folder}: {', '.join(map(ascii, left_out)):.500}")
        return found

    def _matching(self, pattern: str, route: str | None) -> list[Entrant]:
        """Names each match by the part of its path that differs from the others'."""
        paths = [Path(match) for match in sorted(glob(pattern))]  # noqa: PTH207
        paths = [path for path in paths if path.resolve() != self.adapter_file]
        if not paths:
            raise UserError(f"nothing matches {pattern}; check its path")
        parts = Path(pattern).parts
        wild = [at for at, part in enumerate(parts) if "*" in part]
        if rest := parts[wild[-1] + 1 :]:
            # A folder that lacks the file is a student's too, and is listed with that fault.
            folders = map(Path, sorted(glob(str(Path(*parts[: wild[-1] + 1])))))  # noqa: PTH207
            paths = [it.joinpath(*rest) for it in folders if it.is_dir() and it.name[0] != "_"]
        names = ("/".join(path.parts[at] for at in wild).removesuffix(".py") for path in paths)
        return [self._entrant(name, path, route) for name, path in zip(names, paths, strict=True)]

    def _entrant(self, name: str, path: Path, route: str | None) -> Entrant:
        if not _is_python(path):
            return Entrant(name, str(path))
        if route == "kaggle":
            return Entrant(name, f"kaggle:{path}")
        if self.entry:
            return Entrant(name, f"{f'{route}:' if route else ''}{path}:{self.entry}")
        if self.adapter and not route:
            return Entrant(name, str(path), self.adapter)
        raise UserError(
            f"say what to call in {path}: give entry=NAME for a function of one position,"
            " or adapter=FILE:NAME for any other"
        )


def _snapshots(name: str) -> list[Entrant]:
    if not (steps := Run.named(name).snapshot_steps()):
        raise UserError(
            f"{name} has no snapshots; train it with snapshots=true, or name more agents"
        )
    return [Entrant(f"step {step}", f"{Run.named(name).folder}@{step}") for step in steps]


def _is_run(path: Path) -> bool:
    return os.path.isfile(Run(path).checkpoint_path)  # noqa: PTH113  # Path raises for a long name.


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py" and not str(path).startswith("exec:")
