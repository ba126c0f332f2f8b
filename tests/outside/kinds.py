"""Agents of every kind that users bring, and an independent judge that plays all their games."""

import random
from functools import cache
from types import SimpleNamespace
from zlib import crc32

import torch

import smallwits
from tests.games.nim import Nim

GAMES = {
    "tictactoe": smallwits.make_game("tictactoe"),
    "strip": smallwits.make_game("mnk", rows=2, columns=4),
    "hexapawn": smallwits.make_game("hexapawn"),
    "boxes": smallwits.make_game("dots_and_boxes", rows=1, columns=2),
    "nim": Nim(9),
}
SMALL = [name for name in GAMES if name != "tictactoe"]
PLAIN = "fixed", "tied", "weighted"
KINDS = *PLAIN, "rarely random", "counting", "ordered"


def opening(name):
    return tuple(GAMES[name].initial(1, "cpu")[0].tolist())


@cache
def rules(name, row):
    """For one state: the player, the outcome, and the next state by the label of each move."""
    game = GAMES[name]
    state = torch.tensor([row], dtype=game.initial(1, "cpu").dtype)
    after, moves = game.successors(state)[0].tolist(), game.legal_moves(state)[0].tolist()
    children = {game.first_label + m: tuple(after[m]) for m, legal in enumerate(moves) if legal}
    return int(game.player(state)), int(game.outcome(state)), children


@cache
def value(name, row):
    """A state's value for X, by plain minimax."""
    player, outcome, children = rules(name, row)
    values = [player * value(name, child) for child in children.values()]
    return player * max(values) if values else outcome


def make(kind, name, seed, one_in):
    """A new copy of an agent. It errs in about one decision in `one_in`, or never if that is 0."""
    seen, generator = [], random.Random(seed)

    def is_flaw(*where):
        return bool(one_in) and crc32(repr((seed, where)).encode()) % one_in == 0

    def act(position):
        seen.append(row := tuple(position.state.tolist()))
        children = rules(name, row)[2]
        sound = [move for move in children if value(name, children[move]) == value(name, row)]
        good, bad = sound[seed % len(sound)], min(children.keys() - sound, default=sound[0])
        if kind == "rarely random":
            return bad if generator.random() < 0.001 else good
        where = {"counting": (row, len(seen)), "ordered": seen[-5:]}.get(kind, row)
        if kind in ("tied", "weighted"):
            weights = dict.fromkeys([good, sound[0]], 1.0)
            if is_flaw(where):
                weights[bad] = 1.0 if kind == "tied" else 1e-30
            return {move: weight / sum(weights.values()) for move, weight in weights.items()}
        return bad if is_flaw(where) else good

    return act


def answer_after(new_copy, name, sign, line):
    """The position after a line, and the moves that a new copy may make there."""
    act, row, moves = new_copy(), opening(name), None
    for label in (*line, None):
        player, _, children = rules(name, row)
        moves = [*children]
        if moves and player == sign:
            answer = act(SimpleNamespace(state=torch.tensor(row)))
            moves = [*answer] if isinstance(answer, dict) else [answer]
        if label is not None:
            assert label in moves
            row = children[label]
    return row, moves


def worst_result(new_copy, name, sign, line=()):
    """The agent's worst result over every possible game, each played against a new copy."""
    row, moves = answer_after(new_copy, name, sign, line)
    results = (worst_result(new_copy, name, sign, (*line, move)) for move in moves)
    return min(results, default=sign * rules(name, row)[1])
