"""The audits of the games that bring their own gradient. OpenSpiel cannot audit them at all."""

from collections.abc import Iterator

import numpy as np
import torch

import smallwits
from benchmarks.measure import Comparison, in_a_new_process, memory_samples, seconds
from smallwits.agents.information import SequenceTable
from smallwits.games.hex import Hex
from smallwits.games.phantom.form import PhantomForm
from smallwits.games.phantom_tictactoe import PhantomTicTacToe
from smallwits.models import MLP
from smallwits.solvers.extensive.large import LargeForm, large_form_of

GAMES = {
    "phantom tic-tac-toe": ("phantom_tictactoe", "a 2x128 network"),
    "four-card pegging": ("pegging", "`heuristic`"),
}


class Network(smallwits.Agent):
    """A user's own, so that it gets all the tests of an agent from outside."""

    def __init__(self, game: smallwits.Game) -> None:
        self.game, self.network = game, MLP(108, 9, [128, 128], "relu")

    @torch.no_grad()
    def policy(self, state: torch.Tensor) -> torch.Tensor:
        logits = self.network(self.game.cells(state))
        return logits.where(self.game.legal_moves(state), -torch.inf).softmax(1)


def uniform_table(form: LargeForm) -> SequenceTable:
    """It reaches every state, and so takes the longest."""
    counts = {sign: np.diff(it.first, prepend=0) for sign, it in form.treeplexes.items()}
    return SequenceTable(form.game, form, {s: (1 / n).repeat(n) for s, n in counts.items()})


def audit_times(name: str) -> dict[str, float]:
    """Seconds, and the peak megabytes up to the table's audit. Compiled code is loaded first."""
    small = PhantomTicTacToe()
    super(PhantomTicTacToe, small).__init__(Hex(2))
    PhantomForm.of(small).gradient(1, np.ones(1000))
    smallwits.audit(smallwits.load_agent("random", smallwits.make_game("pegging", cards=2)))
    game, found = smallwits.make_game(name), {}
    with memory_samples() as sizes:
        found["numbering"] = seconds(lambda: large_form_of(game))
        table = uniform_table(large_form_of(game))
        found["table"] = seconds(lambda: smallwits.audit(table))
    found |= {"bare": sizes[0] / 1e6, "peak": max(sizes) / 1e6}
    other = Network(game) if name != "pegging" else smallwits.load_agent("heuristic", game)
    return found | {"other": seconds(lambda: smallwits.audit(other))}


def comparisons() -> Iterator[Comparison]:
    for title, (name, other) in GAMES.items():
        found = in_a_new_process(audit_times, name)
        what, first = f"A first audit of a table in {title}", found["numbering"] + found["table"]
        yield Comparison(f"{what}, two cores", first, "a later one", found["table"], "s")
        yield Comparison(what, found["peak"], "the process before it", found["bare"], "MB")
        yield Comparison(
            f"A later audit of {other}", found["other"], "of a table", found["table"], "s"
        )
