"""Board games. The page sends the whole game each time, so tabs share nothing."""

from typing import Annotated, Any, Literal

import torch
from fastapi import APIRouter
from pydantic import AfterValidator, Field

from smallwits.core.agent import Agent
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import Game, State, legal_labels, seat_name
from smallwits.evaluation.analysis import analyze, show_score
from smallwits.evaluation.audit import audit
from smallwits.registry import DEFAULT_GAME, GAMES, spec_named
from smallwits.web.catalogue import Catalogue
from smallwits.web.guard import Body

MAX_MOVES = 200


def _board_game(name: str) -> str:
    names = [name for name in GAMES if not spec_named(name).routes]
    if name not in names:
        raise ValueError(f"it should be {one_of(names)}")
    return name


class Opponent(Body):
    agent: str
    simulations: Annotated[int, Field(ge=0, le=2000)] | None = None
    """For an agent that searches."""


class Position(Opponent):
    game: Annotated[str, AfterValidator(_board_game)] = DEFAULT_GAME
    moves: Annotated[list[int], Field(max_length=MAX_MOVES)] = []  # noqa: RUF012  # Pydantic copies it.
    thoughts: bool = True
    agent_seat: Literal["X", "O"] | None = None
    """The agent moves if it is this seat's turn."""


class Weakness(Opponent):
    agent_seat: Literal["X", "O"] = "O"


def router(catalogue: Catalogue) -> APIRouter:
    routes = APIRouter()

    @routes.post("/position")
    def position(body: Position) -> dict[str, Any]:
        agent, moves = _opponent(catalogue, body.agent, body.game, body.simulations), body.moves
        game = agent.game
        state = _replay(game, moves)
        if not game.finished(state) and seat_name(game.player(state).item()) == body.agent_seat:
            dice = torch.Generator()
            dice.seed()
            moves = [*moves, game.first_label + int(agent.play_move(state, dice))]
            state = _replay(game, moves)
        over, outcome = bool(game.finished(state)), int(game.outcome(state))
        thoughts = analyze(agent, state).moves if body.thoughts and not over else []
        return {
            "moves": moves,
            "cells": [seat_name(cell) if cell else "" for cell in game.cells(state)[0].tolist()],
            "to_move": None if over else seat_name(game.player(state).item()),
            "winner": seat_name(outcome) if outcome else None,
            "options": [m._asdict() | {"score": show_score(m.score)} for m in thoughts],
            "legal": legal_labels(game, state),
            "searches": agent.as_searcher() is not None,
            "score_name": agent.score_name,
            "plays": agent.play_name,
            "best_name": agent.best_name,
        }

    @routes.post("/weakness")
    def weakness(body: Weakness) -> dict[str, Any]:
        """The shortest game that beats it: in the seat asked for, or else in the other."""
        agent = _opponent(catalogue, body.agent, DEFAULT_GAME, body.simulations)
        seats = audit(agent).seats
        found = [(name, s) for name in (body.agent_seat, *seats) if (s := seats[name].shortfall)]
        found.sort(key=lambda pair: pair[1].needs_a_tie)
        return {
            "agent_seat": found[0][0] if found else None,
            "moves": found[0][1].line if found else [],
            "best_name": agent.best_name,
        }

    return routes


def _opponent(catalogue: Catalogue, agent_id: str, game: str, simulations: int | None) -> Agent:
    agent = catalogue.agent(agent_id, game)
    searcher = agent.as_searcher()
    return searcher.with_simulations(simulations) if searcher and simulations is not None else agent


def _replay(game: Game, labels: list[int]) -> State:
    state, first = game.initial(1, "cpu"), game.first_label
    for move in (label - first for label in labels):
        if not (0 <= move < game.num_moves and game.legal_moves(state)[0, move]):
            choices = f"{first} to {first + game.num_moves - 1}"
            raise UserError(f"{first + move} cannot be played there; choose a free one, {choices}")
        state = game.step(state, torch.tensor([move]))
    return state
