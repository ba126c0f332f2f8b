"""`rebuild`: makes a file that ships with smallwits again."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from smallwits import shipped
from smallwits.cli.config import Job
from smallwits.cribbage.expert import book
from smallwits.cribbage.expert.build import build_book
from smallwits.errors import UserError
from smallwits.evaluation.connect4_positions import solved_lines
from smallwits.games import ConnectFour
from smallwits.learners import AlphaZero
from smallwits.training.run import Run
from smallwits.training.settings import checked


@dataclass
class Request:
    what: Literal["cribbage_books", "connect4_positions", "connect4_pretrained"]
    agent: str | None
    out: str | None


def job(job: Job) -> None:
    request = Request(**checked(Request, {k: v for k, v in job.values.items() if k != "trust"}))
    folder = Path(request.out).expanduser() if request.out else shipped.FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    if request.what == "cribbage_books":
        for opponent in book.HABITS_OF:
            book.save(build_book(opponent), folder / shipped.cribbage_book(opponent).name)
    elif request.what == "connect4_positions":
        text = "".join(f"{line}\n" for line in solved_lines())
        (folder / shipped.CONNECT4_POSITIONS.name).write_text(text, encoding="utf-8")
    else:
        _ship(request.agent, Run(folder / shipped.CONNECT4_PRETRAINED.name))
    print(f"Rebuilt {request.what} in {folder}")


def _ship(agent: str | None, copy: Run) -> None:
    run = Run.at(agent) if agent else None
    learner = run and run.learner()
    if not (run and isinstance(learner, AlphaZero) and isinstance(learner.game, ConnectFour)):
        raise UserError("this needs a run of game=connect4 model=policy_value_net; give agent=RUN")
    copy.folder.mkdir(exist_ok=True)
    copy.save(replace(run.load(), learner=learner.state_for_play()))
