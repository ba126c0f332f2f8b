"""An agent as one HTML file: every position of its game as a table, and the page that reads it."""

import base64
import gzip
import html
import json
import re
from pathlib import Path
from string import Template
from typing import Any

from smallwits.core.agent import Agent, BaseAgent, as_played
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, State, seat_name, title
from smallwits.evaluation.analysis import moves_in
from smallwits.solvers.graph import StateGraph, state_graph
from smallwits.solvers.limits import SMALL, GameTooLargeError
from smallwits.waiting import counting
from smallwits.web import views
from smallwits.web.weakness import weakness

HERE = Path(__file__).parent
STYLES = "style.css", "board.css"
MODULES = "dom", "input", "task", "setup", "diagram", "thoughts", "lesson", "board", "exported"
"""Each after those that it imports. They are joined into one, so their names must differ."""
IMPORT = re.compile(r"^import .*\n", re.MULTILINE)
FIELDS = "move", "score", "outlook", "verdict", "best"
AT_ONCE = 5000


def write_page(name: str, agent: BaseAgent, path: Path) -> str:
    """Gives what to tell the user."""
    if not isinstance(agent, Agent):
        raise UserError(f"{name} plays no board game; name an agent that does")
    try:
        graph = state_graph(agent.game)
    except GameTooLargeError:
        raise UserError(
            f"{title(agent.game)} is too large for a page, which holds up to {SMALL:,} positions;"
            " choose a smaller game, or give a path= that ends in .onnx"
        ) from None
    table = json.dumps(_table(agent, graph), separators=(",", ":"))
    page = Template(_read("exported.html")).substitute(
        name=html.escape(Path(name).name),
        game=html.escape(views.heading(agent.game)),
        style="".join(_read(f"static/{style}") for style in STYLES),
        table=base64.b64encode(gzip.compress(table.encode(), mtime=0)).decode(),
        script="".join(IMPORT.sub("", _read(f"static/{module}.js")) for module in MODULES),
    )
    with path.open("xb") as file:
        size = file.write(page.encode(errors="replace"))
    return f"Wrote {path}: {len(graph):,} positions in {size / 1000:,.0f} KB. Open it in a browser."


def _table(agent: Agent, graph: StateGraph) -> dict[str, Any]:
    game, diagram = agent.game, views.diagram_of(agent.game)
    options: list[list[Any]] = [[] for _ in graph.states]
    nodes = (~graph.is_finished).nonzero()[:, 0]
    with counting("Asking the agent", len(nodes)) as add:
        for part in nodes.split(AT_ONCE):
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
        "wins": {
            node: [
                seat_name(float(graph.outcomes[node])),
                diagram.winning(graph.states[node, None]),
            ]
            for node in won
        },
        "modes": [_mode(agent, best_move) for best_move in (False, True)],
    }


def _options(agent: Agent, states: State, children: list[list[int]]) -> list[list[Any]]:
    """For each legal move: the node that it leads to, its chance in play, and its thought."""
    first, chances = agent.game.first_label, agent.play_policy(states).tolist()
    return [
        [
            [
                after[at := move.move - first],
                round(chance[at], 6),
                *map(views.option(move).get, FIELDS),
            ]
            for move in moves
        ]
        for moves, after, chance in zip(moves_in(agent, states), children, chances, strict=True)
    ]


def _mode(agent: Agent, best_move: bool) -> dict[str, Any]:
    player = as_played(agent, best_move)
    return {
        "about": views.about(agent, best_move) | {"searches": False},  # Its strength is fixed.
        "weakness": {seat: weakness(player, seat)._asdict() for seat in SEATS},
    }


def _read(name: str) -> str:
    return (HERE / name).read_text(encoding="utf-8")
