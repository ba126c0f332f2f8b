"""Tic-tac-toe. The page sends the whole game each time, so tabs share nothing."""

from typing import Annotated, Any, Literal

import torch
from fastapi import APIRouter
from pydantic import Field

from smallwits.errors import UserError
from smallwits.evaluation.analysis import analyze, show_score
from smallwits.evaluation.audit import audit
from smallwits.games import Game, State
from smallwits.games.game import seat_name
from smallwits.web.catalogue import Catalogue
from smallwits.web.guard import Body


class Position(Body):
    agent: str
    moves: Annotated[list[int], Field(max_length=9)] = []  # noqa: RUF012  # Pydantic copies it.
    agent_seat: Literal["X", "O"] | None = None
    """The agent moves if it is this seat's turn."""


class Weakness(Body):
    agent: str
    agent_seat: Literal["X", "O"] = "O"


def router(catalogue: Catalogue) -> APIRouter:
    routes = APIRouter()

    @routes.post("/position")
    def position(body: Position) -> dict[str, Any]:
        agent, moves = catalogue.agent(body.agent, "tictactoe"), body.moves
        game = agent.game
        state = _replay(game, moves)
        if not game.finished(state) and seat_name(game.player(state)) == body.agent_seat:
            dice = torch.Generator()
            dice.seed()
            moves = [*moves, int(agent.draw_moves(state, dice))]
            state = _replay(game, moves)
        over, outcome = bool(game.finished(state)), int(game.outcome(state))
        thoughts = [] if over else analyze(agent, state).moves
        return {
            "moves": moves,
            "cells": [seat_name(cell) if cell else "" for cell in game.cells(state)[0].tolist()],
            "to_move": None if over else seat_name(game.player(state)),
            "winner": seat_name(outcome) if outcome else None,
            "options": [m._asdict() | {"score": show_score(m.score)} for m in thoughts],
            "score_name": agent.score_name,
            "plays": agent.play_name,
            "best_name": agent.best_name,
        }

    @routes.post("/weakness")
    def weakness(body: Weakness) -> dict[str, Any]:
        """The shortest game that beats it: in the seat asked for, or else in the other."""
        agent = catalogue.agent(body.agent, "tictactoe")
        seats = audit(agent).seats
        beatable = [name for name in (body.agent_seat, *seats) if seats[name].shortest_loss]
        return {
            "agent_seat": beatable[0] if beatable else None,
            "moves": seats[beatable[0]].shortest_loss if beatable else [],
            "best_name": agent.best_name,
        }

    return routes


def _replay(game: Game, moves: list[int]) -> State:
    state = game.initial(1, "cpu")
    for move in moves:
        if not (0 <= move < game.num_moves and game.legal_moves(state)[0, move]):
            raise UserError(f"square {move} cannot be played there; choose an empty one, 0 to 8")
        state = game.step(state, torch.tensor([move]))
    return state
