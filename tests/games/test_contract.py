"""`check_game` passes every built-in game, and names the rule that a broken one breaks."""

import random
from dataclasses import dataclass

import pytest
import torch

import smallwits
from smallwits.core.registry import GAMES
from smallwits.games.tictactoe import TicTacToe
from tests.games.nim import Blind, Dice, Nim

SMALLER = {"pig": {"target": 10}, "liars_dice": {"sides": 3}}
BUILT_IN = [smallwits.make_game(name, **SMALLER.get(name, {})) for name in GAMES]
WITH_RULES = [game for game in BUILT_IN if isinstance(game, smallwits.Game)]


def name(game):
    return type(game).__name__


def nim_with(**members):
    return type("Broken", (Nim,), members)()


def in_place(self, state, move):
    state[:, 0] -= move + 1
    state[:, 1] *= -1
    return state


def strict(self, state, move):
    if not self.legal_moves(state).gather(1, move[:, None]).all():
        raise AssertionError("no such move")
    return Nim.step(self, state, move)


def one_roll_a_batch(self, state, move):
    return Nim.step(self, state, move * (random.random() > 0.1))


@dataclass
class Unhashable(Nim):
    max_length: int = 10


class Unturned(TicTacToe):
    def symmetries(self, state):
        images, moves = super().symmetries(state)
        return images, moves.argsort(1)


class WithHistory(Nim):
    """A state also stores the last move, which has no effect on the game."""

    def initial(self, batch, device):
        return torch.tensor([self.stones, 1, 0]).repeat(batch, 1)

    def step(self, state, move):
        return torch.cat([super().step(state, move), move[:, None]], dim=1)

    def cells(self, state):
        return super().cells(state[:, :2])


@pytest.mark.parametrize("game", [*WITH_RULES, Nim(), WithHistory()], ids=name)
def test_a_sound_game_passes(game):
    assert smallwits.check_game(game) is None


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (Dice(), "Dice.step .* drew random numbers"),
        (nim_with(step=one_roll_a_batch), "step .* drew random numbers"),
        (Unhashable(), "eq=False"),
        (nim_with(cells=lambda _, s: s[:, :1]), r"cells must be \+1, 0 or -1"),
        (Blind(), "Blind.cells and player are the same .* cannot tell them apart"),
        (Unturned(), "Unturned.symmetries is wrong in symmetry 1"),
        (nim_with(num_moves=None), "num_moves is None"),
        (nim_with(max_length=property(lambda _: 3, lambda *_: None)), "max_length is 3"),
        (nim_with(initial=lambda _, n, d: torch.ones(n, 2)), "initial must give an integer"),
        (nim_with(initial=lambda _, n, d: torch.tensor([[5, -1]] * n)), r"X \(\+1\) is to move"),
        (nim_with(legal_moves=lambda _, s: torch.ones(len(s), 3)), "legal_moves must give a bool"),
        (nim_with(player=lambda _, s: s[:, 1:]), "player must give a tensor of shape"),
        (nim_with(player=lambda _, s: (s[:, 1] + 1) // 2), r"player must be \+1 or -1"),
        (nim_with(outcome=lambda _, s: 2.0 * (s[:, 0] == 0)), "outcome must be"),
        (nim_with(outcome=lambda _, s: 1.0 * (s[:, 0] < 2)), "all False once a player has won"),
        (nim_with(finished=lambda _, s: s[:, 0] < 2), "finished must be True just where"),
        (nim_with(cells=lambda _, s: s - s[:1]), "cells depends on the rest of its batch"),
        (nim_with(step=in_place), "step changes the state that it is given"),
        (nim_with(step=strict), "step fails on an illegal move"),
        (nim_with(render=lambda _, s: None), "render must give"),
        (Nim, "give an instance"),
        (smallwits.make_game("cribbage"), "not a game"),
    ],
)
def test_a_broken_rule_is_named(game, words):
    with pytest.raises(ValueError, match=words):
        smallwits.check_game(game)


def test_a_dice_game_gets_no_exact_figures(tmp_path):
    with pytest.raises(ValueError, match="drew random numbers"):
        smallwits.audit(smallwits.load_agent("random", Dice()))
    with pytest.raises(ValueError, match="drew random numbers"):
        smallwits.train("games=10", game=Dice(), folder=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("members", "words"),
    [({"step": one_roll_a_batch}, "random"), ({"player": lambda _, s: s[:, 1] > 0}, "-1 for O")],
)
def test_the_audit_refuses_what_would_make_its_figures_false(members, words):
    with pytest.raises(ValueError, match=words):
        smallwits.audit(smallwits.load_agent("random", nim_with(**members)))


def test_training_warns_of_positions_that_look_alike(cli, tmp_path):
    with pytest.warns(UserWarning, match="cannot tell them apart"):
        smallwits.train("games=10", game=Blind(), folder=tmp_path / "run")
    code, _, err = cli("train", "games=10", "game._target_=tests.games.nim.Blind")
    assert code == 0
    assert "warning: Blind.cells and player are the same" in err


@pytest.mark.parametrize(
    "game",
    [it for it in WITH_RULES if name(it) not in ("OpenSpielGame", "BatchedGame", "Pegging")],
    ids=name,
)
def test_the_rules_stay_on_the_device_of_the_state(game):
    """Plain games, OpenSpiel's and pegging read the state on the CPU, and "meta" holds no data."""
    state = game.initial(4, "meta")
    results = game.successors(state), game.outcome(state), game.cells(state)
    assert all(result.is_meta for result in (*results, *game.canonical(state)))
