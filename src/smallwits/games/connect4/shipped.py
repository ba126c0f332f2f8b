"""The paths of Connect Four's shipped files, and the functions that `rebuild` makes them with."""

import io
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from smallwits.core.errors import UserError
from smallwits.core.game import title
from smallwits.core.run_files import CHECKPOINT
from smallwits.games.connect4.positions import solved_lines
from smallwits.games.connect4.rules import ConnectFour
from smallwits.learners.alphazero import AlphaZero
from smallwits.learners.correction import Correction
from smallwits.runtime.atomic import write_atomically
from smallwits.training.run import Run
from smallwits.training.writer import locked

FOLDER = Path(__file__).with_name("assets")
POSITIONS = FOLDER / "connect4_positions.txt"
PRETRAINED = FOLDER / "connect4_pretrained"
PROVED = FOLDER / "connect4_proved"


def write_positions(folder: Path, agent: str | None) -> None:
    text = "".join(f"{line}\n" for line in solved_lines())
    write_atomically(folder / POSITIONS.name, text.encode())


def write_pretrained(folder: Path, agent: str | None) -> None:
    run = Run.at(agent) if agent else None
    learner = run and run.learner()
    if not (run and isinstance(learner, AlphaZero) and isinstance(learner.game, ConnectFour)):
        raise UserError("this needs a run of game=connect4 model=policy_value_net; give agent=RUN")
    checkpoint = replace(run.load(), learner=learner.state_for_play())
    with locked(folder / PRETRAINED.name) as writer:
        writer.replace(CHECKPOINT, checkpoint.to_bytes())


def write_proved(folder: Path, agent: str | None) -> None:
    run = Run.at(agent) if agent else None
    learner = run and run.learner()
    if not (
        run and isinstance(learner, Correction) and title(learner.game) == title(ConnectFour())
    ):
        raise UserError("this needs a run of experiment=connect4_proved; give agent=RUN")
    if not learner.is_taught:
        raise UserError(f"that run is still in self-play; go on with: train resume={run.folder}")
    # A checkpoint is an uncompressed zip file. Most n-tuple patterns never occur, so most weights
    # are 0 and it compresses well.
    with ZipFile(run.checkpoint_path) as plain, ZipFile(packed := io.BytesIO(), "w") as deflated:
        for part in plain.infolist():
            deflated.writestr(part, plain.read(part), ZIP_DEFLATED)
    with locked(folder / PROVED.name) as writer:
        writer.replace(CHECKPOINT, packed.getvalue())
