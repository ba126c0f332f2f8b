"""Proves or refutes an agent in one seat, by walking only the games that its own moves allow."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from smallwits.bounds import Count, Positive
from smallwits.core.agent import Agent
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import SEATS, seat_name, title
from smallwits.core.metrics import Report
from smallwits.core.solver import Solver, values_of
from smallwits.evaluation.boards import show_game
from smallwits.evaluation.proof_walk import ProofWalk
from smallwits.registry import spec_of
from smallwits.solvers import limits
from smallwits.solvers.game_tree import Line, positions_along

Seat: TypeAlias = Literal["x", "o", "X", "O"]
Target: TypeAlias = Literal["win", "draw"]
TARGETS = {"win": 1, "draw": 0}
RESULTS = {1: "wins", 0: "draws", -1: "loses"}
MAX_POSITIONS, MAX_SECONDS = 10_000_000, 600


@dataclass(frozen=True)
class Proof:
    result: Literal["proved", "refuted", "unfinished"]
    positions: int
    """That the agent was asked about."""
    line: list[int] | None
    """If refuted, a whole game in which it gets less than the target, as move labels."""
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def report(self) -> Report:
        tags = {f"proof/{name}": getattr(self, name) for name in ("result", "positions", "line")}
        return Report(tags, self.text)


def prove(
    agent: Agent,
    seat: Seat = "x",
    target: Target | None = None,
    max_positions: Count = MAX_POSITIONS,
    max_seconds: Positive = MAX_SECONDS,
) -> Proof:
    """Whether the lowest of the agent's best moves gets `target` against every reply."""
    game, name = agent.game, seat.upper()
    limits.checked_sample(game)
    solver = spec_of(game).solver(game)
    value = SEATS[name] * values_of(solver.move_scores(game.initial(1, "cpu"), False)).max()
    if target is None and value.isnan():
        raise UserError(f"the value of {title(game)} is not known; give target=win or target=draw")
    goal = TARGETS[target] if target else int(value)
    if goal < 0:
        text = f"Proved: {name} loses this game by force, so no agent can do worse than it must."
        return Proof("proved", 0, None, text)

    walk = ProofWalk(agent, SEATS[name], goal, max_positions, max_seconds)
    line = walk.run(None if value.isnan() else solver)
    subject, verb = f"as {name}, {agent.best_name}", "win" if goal else "avoid a loss"
    claim = f"{subject} {'always wins' if goal else 'never loses'}"
    asked_about = f"It was asked about {walk.asked:,} positions."
    if line:
        story = _story(agent, line, SEATS[name], goal, solver)
        text = f"Refuted: {subject} does not always {verb}. {asked_about}\n{story}"
        return Proof("refuted", walk.asked, [game.first_label + move for move in line], text)
    if walk.limit:
        text = (
            f"Unfinished: this is no proof that {claim}, though nothing refuted it. {asked_about}"
            f"\n{walk.limit}"
        )
        return Proof("unfinished", walk.asked, None, text)
    return Proof("proved", walk.asked, None, f"Proved: {claim}, against every reply. {asked_about}")


def _story(agent: Agent, line: Line, sign: int, goal: int, solver: Solver) -> str:
    game, states = agent.game, positions_along(agent.game, line)
    result = RESULTS[sign * int(game.outcome(states[-1:]))]
    labels = [str(game.first_label + move) for move in line]
    notes = [f"It {result} the game below."]
    for made, (move, state) in enumerate(zip(line, states[:, None], strict=False)):
        if game.player(state) == sign:
            values = values_of(solver.move_scores(state, distances=False))[0]
            if values.max() < goal:
                notes.append("With perfect play by the other side, no agent gets that target.")
            elif values[move] < goal:
                better = one_of(
                    str(game.first_label + m) for m in (values >= goal).nonzero()[:, 0].tolist()
                )
                notes.append(
                    f"Its mistake is move {made + 1}: it plays {labels[made]}, not {better}."
                )
            if not values[move] >= goal:
                break
    how = f"seat={seat_name(-sign).lower()}" + (" best_move=true" if agent.drawn_name else "")
    shown = show_game(game, line, with_moves=True)
    return f"{' '.join(notes)}\n\n{shown}\n\nTo try it yourself, use play with {how}."
