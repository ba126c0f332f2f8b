"""The `GameSpec` of pegging. Its built-in agents are those of cribbage."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from smallwits.core.agent import BaseAgent
from smallwits.core.spec import Large
from smallwits.cribbage.builtin import BUILT_IN
from smallwits.cribbage.policies.policy import Cribbage, Policy
from smallwits.games import extensive
from smallwits.games.pegging.agents import adopted
from smallwits.games.pegging.form import PeggingForm
from smallwits.games.pegging.rules import Pegging

CAVEAT = (
    "This is the play alone, with hands dealt at random. It leaves out the throw, the cut and the"
    " score on the board, which all change the best play in a whole game."
)


def _built_in(policy: Callable[[Cribbage], Policy], game: Pegging) -> BaseAgent:
    return adopted(policy(Cribbage()), game)


SPEC = replace(
    extensive.LARGE,
    game_class=Pegging,
    agents={name: partial(_built_in, BUILT_IN[name]) for name in ("random", "greedy", "heuristic")},
    default_agent=lambda game, command: "heuristic",
    opponent="greedy",
    large=Large(PeggingForm, Pegging.masked),
    adopt=adopted,
    caveat=CAVEAT,
)
