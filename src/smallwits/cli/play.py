"""`play`: a game in the terminal."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from smallwits.agents.agent import BestMoves
from smallwits.bounds import Seed
from smallwits.cli.board_game import TerminalGame
from smallwits.cli.config import Job
from smallwits.cli.request import Request
from smallwits.games.game import SEATS


@dataclass
class Play(Request):
    seat: Literal["x", "o", "X", "O"]
    best_move: bool
    seed: Seed | None


def job(job: Job) -> None:
    request = Play.of(job)
    agent = request.load(job)
    seed = secrets.randbits(63) if request.seed is None else request.seed
    with suppress(EOFError):
        TerminalGame(
            BestMoves(agent) if request.best_move else agent, SEATS[request.seat.upper()], seed
        ).play()
