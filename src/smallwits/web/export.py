"""Exports an agent as one HTML file that needs no server.

The file holds the board's scripts and a table of the agent's answer in every position.
"""

import base64
import gzip
import html
import json
import re
from pathlib import Path
from string import Template
from typing import Any

from torch import Tensor

from smallwits.agents.answers import Answers
from smallwits.core.agent import DRAWN, Agent, BaseAgent
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, State, seat_name, title
from smallwits.core.registry import spec_of
from smallwits.evaluation.analysis import moves_in
from smallwits.evaluation.audit import audit
from smallwits.outside.examined import ExaminedAgent, examined
from smallwits.runtime.progress import counting
from smallwits.solvers.graph import StateGraph, state_graph
from smallwits.solvers.limits import SMALL, GameTooLargeError
from smallwits.training.run import Run
from smallwits.web import views
from smallwits.web.learners import description_of
from smallwits.web.weakness import weakness

HERE = Path(__file__).parent
STYLES = "style.css", "board.css"
MODULES = (
    *("dom", "input", "task", "setup", "diagram", "thoughts", "status"),
    *("lesson", "review", "board", "exported"),
)
"""The scripts to inline, in dependency order.

They are concatenated into one module, so their top-level names must not clash.
"""
IMPORT = re.compile(r"^import .*\n", re.MULTILINE)
OPTION_FIELDS = "move", "score", "outlook", "verdict", "best", "optimal"
BATCH_SIZE = 5000
ONE_DRAW = "one fixed draw of its answers"


def write_page(name: str, agent: BaseAgent, path: Path) -> str:
    """Writes the HTML file, and returns the message to print."""
    if not isinstance(agent, Agent):
        raise UserError(f"{name} plays no board game; name an agent that does")
    try:
        graph = state_graph(agent.game)
    except GameTooLargeError:
        raise UserError(
            f"{title(agent.game)} is too large for a page, which holds up to {SMALL:,} positions;"
            " choose a smaller game, or give a path= that ends in .onnx"
        ) from None
    if isinstance(agent := examined(agent), ExaminedAgent):
        agent = _Recorded(name, agent, graph.states[~graph.is_finished])
    table = json.dumps(_table(agent, graph), separators=(",", ":"))
    page = Template(_read("exported.html")).substitute(
        name=html.escape(Path(name).name),
        game=html.escape(views.heading(agent.game)),
        about=html.escape(f"{_introduction(name, agent)} {_strength(agent)}"),
        style="".join(_read(f"static/{style}") for style in STYLES),
        table=base64.b64encode(gzip.compress(table.encode(), mtime=0)).decode(),
        script="".join(IMPORT.sub("", _read(f"static/{module}.js")) for module in MODULES),
    )
    with path.open("xb") as file:
        size = file.write(page.encode(errors="replace"))
    return f"Wrote {path}: {len(graph):,} positions in {size / 1000:,.0f} KB. Open it in a browser."


class _Recorded(Agent):
    """A user's agent, asked once about each position.

    The page plays these recorded answers, so its claims about the agent must come from the same
    answers.
    """

    def __init__(self, name: str, agent: ExaminedAgent, states: State) -> None:
        # The audit plays whole games, to detect whether the agent's moves depend on earlier ones.
        audit(agent, whole=False)
        if agent.goes_by_history:
            raise UserError(
                f"{name} keeps state or depends on the order of the moves, but an exported page"
                " stores one answer for each position; play against it with the serve command"
            )
        self.game, self.answers = agent.game, Answers()
        self.answers[states] = policy, best = agent.answer(states)
        self.best_name = agent.best_name if agent.goes_by_position else ONE_DRAW
        self.drawn_name = DRAWN if policy[~best].any() and agent.goes_by_position else None
        self.score_name, self.thinker = agent.score_name, agent

    def policy(self, state: State) -> Tensor:
        return self.answers[state][0]

    def scores(self, state: State) -> Tensor:
        return self.policy(state) if self.score_name == "chance" else self.thinker.scores(state)


def _table(agent: Agent, graph: StateGraph) -> dict[str, Any]:
    game, diagram = agent.game, views.diagram_of(agent.game)
    options: list[list[Any]] = [[] for _ in graph.states]
    nodes = (~graph.is_finished).nonzero()[:, 0]
    with counting("Asking the agent", len(nodes)) as add:
        for part in nodes.split(BATCH_SIZE):
            rows = _options(agent, graph.states[part], graph.children[part].tolist())
            for node, row in zip(part.tolist(), rows, strict=True):
                options[node] = row
            add(len(part))
    won = graph.outcomes.nonzero()[:, 0].tolist()
    return {
        "layout": views.layout(game),
        "frames": diagram.frames(graph.states),
        "players": "".join(map(seat_name, graph.players.tolist())),
        "options": options,
        "endings": {node: views.ending(game, graph.states[node, None]) for node in won},
        # The moves are already in the table, so the page cannot offer another search strength.
        "about": views.about(agent) | {"searches": False},
        "weaknesses": [_weaknesses(it) for it in (agent, agent.held_to_best())],
    }


def _options(agent: Agent, states: State, children: list[list[int]]) -> list[list[Any]]:
    """For each position, a row per legal move: [next node, probability, *OPTION_FIELDS]."""
    first, chances = agent.game.first_label, agent.policy(states).tolist()
    return [
        [
            [
                after[at := move.move - first],
                float(f"{chance[at]:.6g}"),
                *map(views.option(agent, move).get, OPTION_FIELDS),
            ]
            for move in moves
        ]
        for moves, after, chance in zip(moves_in(agent, states), children, chances, strict=True)
    ]


def _weaknesses(agent: Agent) -> dict[str, Any]:
    return {seat: weakness(agent, seat)._asdict() for seat in SEATS}


def _introduction(name: str, agent: Agent) -> str:
    """What the agent is, for a visitor who has never heard of it."""
    if (run := Run.named(name)).checkpoint_path.is_file():
        kind, (count, unit) = description_of(run.load().config), run.progress()
        return f"{kind.title}, trained for {count:,} {unit}. {kind.about}"
    if label := spec_of(agent.game).agent_labels.get(name):
        return f"A built-in player. {label}."
    if agent.best_name == ONE_DRAW:
        return f"An agent that draws random numbers. This page plays and judges {ONE_DRAW}."
    return "An agent that was loaded from its author's own code or file."


def _strength(agent: Agent) -> str:
    result = audit(agent)
    mistakes = f"{result.mistakes:,} of the game's {result.positions:,} positions"
    return f"Checked against perfect play, its favourite move is a mistake in {mistakes}."


def _read(name: str) -> str:
    return (HERE / name).read_text(encoding="utf-8")
