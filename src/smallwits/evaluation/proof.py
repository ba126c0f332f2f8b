"""Checks that an agent always wins, or never loses, in one seat, by trying every reply to it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from textwrap import fill, indent
from typing import Literal, NamedTuple, TypeAlias

import torch

from smallwits.core.agent import Agent
from smallwits.core.bounds import Count, Positive
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import SEATS, require_traits, seat_name, title
from smallwits.core.metrics import Report
from smallwits.core.registry import spec_of
from smallwits.core.solver import Solver, values_of
from smallwits.core.traits import BOARD
from smallwits.evaluation.boards import WIDTH, PlayedGame, show_game, show_position
from smallwits.evaluation.odds import Replies
from smallwits.evaluation.proof_walk import OUT_OF_TIME, ProofWalk
from smallwits.outside.examined import ExaminedAgent, examined
from smallwits.solvers import soundness
from smallwits.solvers.game_tree import Line, positions_along

Seat: TypeAlias = Literal["x", "o", "X", "O"]
Target: TypeAlias = Literal["win", "draw"]
TARGETS = {"win": 1, "draw": 0}
RESULTS = {1: "wins", 0: "draws", -1: "loses"}
MAX_POSITIONS, MAX_SECONDS = 100_000_000, 900


@dataclass(frozen=True)
class Proof:
    """The result of `prove`. It prints as the command does."""

    result: Literal["proved", "refuted", "unfinished", "lost_by_force"]
    target: str
    positions: int
    """How many positions the agent was asked about."""
    losing_game: PlayedGame | None = field(repr=False, compare=False)
    """If the result is `refuted`, a whole game in which the agent gets less than the target."""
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
        details = {
            "proof/result": self.result,
            "proof/target": self.target,
            "proof/line": self.line,
        }
        return Report({"proof/positions": self.positions}, self.text, {**details})


class _Finding(NamedTuple):
    positions: int
    line: Line | None = None
    """A game in which the agent gets less than the target."""
    doubt: str | None = None
    """If no such game was found, the reason why one may still exist."""


def prove(
    agent: Agent,
    seat: Seat = "x",
    target: Target | None = None,
    max_positions: Count = MAX_POSITIONS,
    max_seconds: Positive = MAX_SECONDS,
    best_move: bool = False,
) -> Proof:
    """Checks that the agent gets at least `target` in `seat`, whatever its opponent plays.

    Every move that the agent may make is covered, or with `best_move` only its best moves. `target`
    defaults to the result of perfect play.
    """
    game, name = agent.game, seat.upper()
    require_traits(game, BOARD, "prove", "use evaluate")
    soundness.checked_sample(game)
    solver, sign = spec_of(game).solver(game), SEATS[name]
    opening = game.initial(1, "cpu")
    for_opener = values_of(solver.move_scores(opening, distances=False)).max()
    value = sign * game.player(opening)[0] * for_opener
    if target is None and value.isnan():
        raise UserError(f"the value of {title(game)} is not known; give target=win or target=draw")
    if (goal := TARGETS[target] if target else int(value)) < 0:
        text = f"Lost by force: perfect play beats {name} however it plays. Prove the other seat."
        return Proof("lost_by_force", "loss", 0, None, text)

    agent = examined(agent.held_to_best() if best_move else agent, [sign])
    walk = ProofWalk(agent, sign, goal, max_positions, time.monotonic() + max_seconds)
    found = _find(walk, None if value.isnan() else solver)
    aim, asked = "win" if goal else "draw", f"Positions asked about: {found.positions:,}."
    subject = f"as {name}, " + (f"held to {agent.best_name}, it" if best_move else agent.play_name)
    claim = f"{subject} {'always wins' if goal else 'never loses'}"
    if found.line:
        replies = Replies.of(agent, sign, found.line)
        lost = PlayedGame(game, found.line, sign, replies.are_certain)
        heading = f"Refuted: {subject} {'does not always win' if goal else 'can lose'}. {asked}"
        text = "\n\n".join(
            [heading, *_explanation(lost, goal, solver), _how_to_replay(lost, replies, best_move)]
        )
        return Proof("refuted", aim, found.positions, lost, text)
    if found.doubt:
        text = f"Unfinished: it is not known whether, {claim}. {asked}\n{fill(found.doubt, WIDTH)}"
        return Proof("unfinished", aim, found.positions, None, text)
    text = f"Proved: {claim}, against every reply. {asked}"
    if isinstance(agent, ExaminedAgent):
        games = agent.games[sign]
        share = "all" if games.is_complete else "a sample of"
        text += f"\nIt was checked in {share} {len(games.results):,} real games."
    return Proof("proved", aim, found.positions, None, text)


def _find(walk: ProofWalk, solver: Solver | None) -> _Finding:
    """Searches for a game in which the agent gets less than the target.

    It asks the agent once per position. If test games show that the agent's moves depend on more
    than the position, it plays whole games against the agent instead.
    """
    agent, sign, goal = walk.agent, walk.sign, walk.target
    if not isinstance(agent, ExaminedAgent):
        line = walk.run(solver)
        return _Finding(walk.asked, line, walk.limit)
    games = agent.games[sign]
    games.deadline = walk.deadline
    if agent.goes_by_position:
        line = walk.run(solver)
        agent.verify(sign, line, is_good=not (line or walk.limit))
        if agent.goes_by_position:
            is_late = not games.is_complete and time.monotonic() > walk.deadline
            return _Finding(walk.asked, line, walk.limit or (OUT_OF_TIME if is_late else None))

    agent.seek_shortfall(sign, goal, solver)
    if agent.goes_by_history:
        games.finish(walk.deadline - time.monotonic(), goal)
    line = min(games.short_of(goal), key=len, default=None)
    agent.verify(sign, line, is_good=games.is_complete and not line)
    return _Finding(len({turn for turn, _ in games.answers.values()}), line, agent.doubt(sign))


def _explanation(lost: PlayedGame, goal: int, solver: Solver) -> Iterator[str]:
    """Yields paragraphs: the refuting game, and then the agent's first mistake in it."""
    game, line = lost.game, lost.line
    states = positions_along(game, line)
    yield f"It {RESULTS[lost.sign * int(game.outcome(states[-1:]))]} this game:"
    yield show_game(game, line, with_moves=True)
    for made in (game.player(states[:-1]) == lost.sign).nonzero()[:, 0].tolist():
        values = values_of(solver.move_scores(states[made, None], distances=False))[0]
        if values.max() < goal:
            yield "Against perfect play, no agent gets that target."
        elif values[line[made]] < goal:
            sound = (values >= goal).nonzero()[:, 0] + game.first_label
            better = one_of(map(str, sound.tolist()))
            yield f"It goes wrong here, with {lost.moves[made]} in place of {better}:"
            yield indent(show_position(game, states[made, None]), "  ")
        if not values[line[made]] >= goal:
            break


def _how_to_replay(lost: PlayedGame, replies: Replies, best_move: bool) -> str:
    """Tells the user how to get the same game in `play`."""
    is_yours = lost.game.player(positions_along(lost.game, lost.line)[:-1]) != lost.sign
    yours = " ".join(map(str, torch.tensor(lost.moves)[is_yours].tolist())) or "none"
    keys = f"seat={seat_name(-lost.sign).lower()}{' best_move=true' if best_move else ''}"
    if (seed := replies.seed()) is not None:
        keys += f" seed={seed}"
    how = fill(f"To try it, play the same agent with {keys}. Your moves: {yours}", WIDTH)
    return how if lost.certain else f"{replies}\n{how}"
