"""The API routes for board games.

The server stores no game: each request carries all the moves, so browser tabs are independent.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Annotated, Any, Literal

import torch
from fastapi import APIRouter, HTTPException
from pydantic import Field

from smallwits.agents.baselines import RandomAgent
from smallwits.core.agent import Agent
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import Game, State, legal_labels, seat_name
from smallwits.evaluation.analysis import moves_in
from smallwits.evaluation.player import Player
from smallwits.outside.agent import OutsideAgent
from smallwits.web import views
from smallwits.web.catalogue import Catalogue
from smallwits.web.guard import RequestBody
from smallwits.web.weakness import weakness

MAX_MOVES = 700


class BoardRequest(RequestBody):
    game: str
    agent: str
    simulations: Annotated[int, Field(ge=0, le=2000)] | None = None
    """Overrides the number of simulations, if the agent searches."""
    best_move: bool = False
    """Makes an agent that samples its moves play only its best ones."""


class PositionRequest(BoardRequest):
    moves: Annotated[list[int], Field(max_length=MAX_MOVES)] = []  # noqa: RUF012  # Pydantic copies it.
    thoughts: bool = False
    """Whether the reply includes the agent's score and the solver's verdict for each move."""
    agent_seat: Literal["X", "O"] | None = None
    """If this is given and it is that seat's turn, the agent makes one move."""


class WeaknessRequest(BoardRequest):
    agent_seat: Literal["X", "O"]


def router(catalogue: Catalogue) -> APIRouter:
    routes, cached_player = APIRouter(), cache(_player)

    def requested_game(body: BoardRequest) -> Game:
        if not (game := catalogue.board_game(body.game)):
            raise HTTPException(
                422, f"game: there is no {body.game!r:.80}; choose one from the list"
            )
        return game

    @contextmanager
    def requested_agent(body: BoardRequest) -> Iterator[Agent]:
        requested_game(body)
        with catalogue.exclusive_use(body.agent):
            agent = catalogue.agent(body.agent, body.game)
            searcher = body.simulations is not None and agent.as_searcher()
            yield searcher.with_simulations(body.simulations) if searcher else agent

    @routes.post("/position")
    def position(body: PositionRequest) -> dict[str, Any]:
        with requested_agent(body) as agent:
            game, moves = agent.game, body.moves
            states = _replay(game, moves)
            if body.agent_seat and body.agent_seat == _to_move(game, states[-1:]):
                # A user's agent may remember earlier moves, so its Player is reused between
                # requests.
                player = (cached_player if isinstance(agent, OutsideAgent) else _player)(
                    agent, body.best_move
                )
                move = player.move_after(tuple(label - game.first_label for label in moves))
                states = _replay(game, moves := [*moves, game.first_label + move])
            thinks = body.thoughts and _to_move(game, states[-1:])
            options = _options(agent, states[-1:])[0] if thinks else []
        return {"moves": moves, "options": options} | views.about(agent) | _board(game, states)

    @routes.post("/review")
    def review(body: PositionRequest) -> list[list[dict[str, Any]]]:
        """The solver's verdict on every choice that there was, before each of the moves."""
        states = _replay(game := requested_game(body), body.moves)[:-1]
        return _options(RandomAgent(game), states) if len(states) else []

    @routes.post("/weakness")
    def how_to_beat(body: WeaknessRequest) -> dict[str, Any]:
        with requested_agent(body) as agent:
            found = weakness(agent.held_to_best() if body.best_move else agent, body.agent_seat)
        return found._asdict()

    return routes


def _player(agent: Agent, best_move: bool) -> Player:
    generator = torch.Generator()
    generator.seed()
    return Player(agent.held_to_best() if best_move else agent, generator)


def _options(agent: Agent, states: State) -> list[list[dict[str, Any]]]:
    return [[views.option(agent, move) for move in moves] for moves in moves_in(agent, states)]


def _board(game: Game, states: State) -> dict[str, Any]:
    state = states[-1:]
    return {
        "layout": views.layout(game),
        "frames": views.diagram_of(game).frames(states),
        "movers": [*map(seat_name, game.player(states[:-1]).tolist())],
        "to_move": _to_move(game, state),
        "legal": legal_labels(game, state),
        "ending": views.ending(game, state),
    }


def _to_move(game: Game, state: State) -> str | None:
    return None if game.finished(state) else seat_name(game.player(state).item())


def _replay(game: Game, labels: list[int]) -> State:
    """The initial position and the position after each move. An illegal move is refused."""
    states = [game.initial(1, "cpu")]
    for label in labels:
        if label not in (legal := legal_labels(game, states[-1])):
            fix = f"choose {one_of(map(str, legal)):.80}" if legal else "the game is over"
            raise UserError(f"{label} cannot be played there; {fix}")
        states.append(game.step(states[-1].clone(), torch.tensor([label - game.first_label])))
    return torch.cat(states)
