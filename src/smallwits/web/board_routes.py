"""Board games. The page sends the whole game each time, so tabs share nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Annotated, Any, Literal

import torch
from fastapi import APIRouter, HTTPException
from pydantic import Field

from smallwits.core.agent import Agent
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import Game, State, legal_labels, seat_name
from smallwits.core.registry import DEFAULT_GAME
from smallwits.evaluation.analysis import moves_in
from smallwits.evaluation.player import Player
from smallwits.outside.agent import OutsideAgent
from smallwits.web import views
from smallwits.web.catalogue import Catalogue
from smallwits.web.guard import Body
from smallwits.web.weakness import weakness

MAX_MOVES = 700


class Opponent(Body):
    game: str = DEFAULT_GAME
    agent: str
    simulations: Annotated[int, Field(ge=0, le=2000)] | None = None
    """For an agent that searches."""
    best_move: bool = False
    """Holds one that acts at random to its best moves."""


class Position(Opponent):
    moves: Annotated[list[int], Field(max_length=MAX_MOVES)] = []  # noqa: RUF012  # Pydantic copies it.
    thoughts: bool = True
    agent_seat: Literal["X", "O"] | None = None
    """The agent makes one move if it is this seat's turn."""


class Weakness(Opponent):
    agent_seat: Literal["X", "O"] = "O"
    best_move: bool = True


def router(catalogue: Catalogue) -> APIRouter:
    routes, kept_player = APIRouter(), cache(_player)

    @contextmanager
    def asking(body: Opponent) -> Iterator[Agent]:
        if not catalogue.is_board(body.game):
            raise HTTPException(
                422, f"game: there is no {body.game!r:.80}; choose one from the list"
            )
        with catalogue.turn_with(body.agent):
            agent = catalogue.agent(body.agent, body.game)
            searcher = body.simulations is not None and agent.as_searcher()
            yield searcher.with_simulations(body.simulations) if searcher else agent

    @routes.post("/position")
    def position(body: Position) -> dict[str, Any]:
        with asking(body) as agent:
            game, moves = agent.game, body.moves
            states = _replay(game, moves)
            if body.agent_seat and body.agent_seat == _to_move(game, states[-1:]):
                # Someone's own agent may keep state, so its game goes on from request to request.
                player = (kept_player if isinstance(agent, OutsideAgent) else _player)(
                    agent, body.best_move
                )
                move = player.move_after(tuple(label - game.first_label for label in moves))
                states = _replay(game, moves := [*moves, game.first_label + move])
            thinks = body.thoughts and _to_move(game, states[-1:])
            options = [*map(views.option, moves_in(agent, states[-1:])[0] if thinks else [])]
            about = views.about(agent, body.best_move)
        return {"moves": moves, "options": options} | about | _board(game, states)

    @routes.post("/weakness")
    def how_to_beat(body: Weakness) -> dict[str, Any]:
        with asking(body) as agent:
            found = weakness(agent.held_to_best() if body.best_move else agent, body.agent_seat)
        return found._asdict() | {"best_name": agent.best_name}

    return routes


def _player(agent: Agent, best_move: bool) -> Player:
    generator = torch.Generator()
    generator.seed()
    return Player(agent.held_to_best() if best_move else agent, generator)


def _board(game: Game, states: State) -> dict[str, Any]:
    state, diagram = states[-1:], views.diagram_of(game)
    outcome = int(game.outcome(state))
    return {
        "layout": views.layout(game),
        "frames": diagram.frames(states),
        "movers": [*map(seat_name, game.player(states[:-1]).tolist())],
        "cells": [seat_name(cell) if cell else "" for cell in game.cells(state)[0].tolist()],
        "to_move": _to_move(game, state),
        "legal": legal_labels(game, state),
        "winner": seat_name(outcome) if outcome else None,
        "winning": diagram.winning(state) if outcome else [],
    }


def _to_move(game: Game, state: State) -> str | None:
    return None if game.finished(state) else seat_name(game.player(state).item())


def _replay(game: Game, labels: list[int]) -> State:
    """The opening, and the position after each move."""
    states = [game.initial(1, "cpu")]
    for label in labels:
        if label not in (legal := legal_labels(game, states[-1])):
            fix = f"choose {one_of(map(str, legal)):.80}" if legal else "the game is over"
            raise UserError(f"{label} cannot be played there; {fix}")
        states.append(game.step(states[-1].clone(), torch.tensor([label - game.first_label])))
    return torch.cat(states)
