"""Proves or refutes an agent in one seat, by walking only the games that its own moves allow."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from textwrap import fill, indent
from typing import Literal, TypeAlias

import torch

from smallwits.bounds import Count, Positive
from smallwits.core.agent import Agent
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import SEATS, seat_name, title
from smallwits.core.metrics import Report
from smallwits.core.solver import Solver, values_of
from smallwits.evaluation.boards import WIDTH, PlayedGame, show_game, show_position
from smallwits.evaluation.proof_walk import ProofWalk
from smallwits.registry import spec_of
from smallwits.solvers import soundness
from smallwits.solvers.game_tree import Line, positions_along

Seat: TypeAlias = Literal["x", "o", "X", "O"]
Target: TypeAlias = Literal["win", "draw"]
TARGETS = {"win": 1, "draw": 0}
RESULTS = {1: "wins", 0: "draws", -1: "loses"}
MAX_POSITIONS, MAX_SECONDS = 100_000_000, 900
IF_SAME = "That holds if it always answers a position the same way, as it did in a sample."
VARIES = (
    "Its first answers do, but it gave different answers to the same position.\n"
    "For a proof, make it repeatable."
)


@dataclass(frozen=True)
class Proof:
    result: Literal["proved", "refuted", "unfinished"]
    target: str
    positions: int
    """That the agent was asked about."""
    losing_game: PlayedGame | None = field(repr=False, compare=False)
    """If refuted, a whole game in which it gets less than the target."""
    text: str = field(repr=False)

    @property
    def line(self) -> list[int] | None:
        return self.losing_game.moves if self.losing_game else None

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        heading = escape(self.text.partition("\n\n")[0])
        return f"<p>{heading}</p>{self.losing_game._repr_svg_() if self.losing_game else ''}"

    def report(self) -> Report:
        names = "result", "target", "positions", "line"
        return Report({f"proof/{name}": getattr(self, name) for name in names}, self.text)


def prove(
    agent: Agent,
    seat: Seat = "x",
    target: Target | None = None,
    max_positions: Count = MAX_POSITIONS,
    max_seconds: Positive = MAX_SECONDS,
) -> Proof:
    """Whether the lowest of the agent's best moves gets `target` against every reply."""
    game, name = agent.game, seat.upper()
    soundness.checked_sample(game)
    solver = spec_of(game).solver(game)
    opening = game.initial(1, "cpu")
    for_opener = values_of(solver.move_scores(opening, distances=False)).max()
    value = SEATS[name] * game.player(opening)[0] * for_opener
    if target is None and value.isnan():
        raise UserError(f"the value of {title(game)} is not known; give target=win or target=draw")
    if (goal := TARGETS[target] if target else int(value)) < 0:
        text = f"Proved, with nothing to check: {name} loses this game by force, however it plays."
        return Proof("proved", "loss", 0, None, text)

    walk = ProofWalk(agent, SEATS[name], goal, max_positions, max_seconds)
    line = walk.run(None if value.isnan() else solver)
    aim, subject = "win" if goal else "draw", f"as {name}, {agent.best_name}"
    claim = f"{subject} {'always wins' if goal else 'never loses'}"
    asked = f"Positions asked about: {walk.asked:,}."
    if line:
        heading = f"Refuted: {subject} {'does not always win' if goal else 'can lose'}. {asked}"
        text = "\n\n".join([heading, *_story(walk, line, solver)])
        return Proof("refuted", aim, walk.asked, PlayedGame(game, line, SEATS[name]), text)
    if doubt := walk.limit or (VARIES if agent.varies else None):
        text = f"Unfinished: it is not known whether, {claim}. {asked}\n{doubt}"
        return Proof("unfinished", aim, walk.asked, None, text)
    text = f"Proved: {claim}, against every reply. {asked}"
    return Proof(
        "proved", aim, walk.asked, None, text if agent.repeatable else f"{text}\n{IF_SAME}"
    )


def _story(walk: ProofWalk, line: Line, solver: Solver) -> Iterator[str]:
    game, sign, goal = walk.game, walk.tree.sign, walk.tree.target
    states, labels = positions_along(game, line), torch.tensor(line) + game.first_label
    own = game.player(states[:-1]) == sign
    yield f"It {RESULTS[sign * int(game.outcome(states[-1:]))]} this game:"
    yield show_game(game, line, with_moves=True)
    for made in own.nonzero()[:, 0].tolist():
        values = values_of(solver.move_scores(states[made, None], distances=False))[0]
        if values.max() < goal:
            yield "Against perfect play, no agent gets that target."
        elif values[line[made]] < goal:
            sound = (values >= goal).nonzero()[:, 0] + game.first_label
            better = one_of(map(str, sound.tolist()))
            yield f"It goes wrong here, with {labels[made]} in place of {better}:"
            yield indent(show_position(game, states[made, None]), "  ")
        if not values[line[made]] >= goal:
            break
    how = f"seat={seat_name(-sign).lower()}{' best_move=true' if walk.at_random else ''}"
    yours = " ".join(map(str, labels[~own].tolist()))
    yield fill(f"To try it, play the same agent with {how}. Your moves: {yours or 'none'}", WIDTH)
    if walk.agent.varies:
        yield "It gave different answers to the same position, so that game has only a chance."
