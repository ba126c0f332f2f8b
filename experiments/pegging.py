"""python -m experiments.pegging SOLUTION PEG_NET FOLDER: the peggers' audits, and the leads."""

from collections.abc import Callable
from pathlib import Path
from sys import argv

import numpy as np

import smallwits
from experiments.cells import markdown
from smallwits.agents.information import SequenceTable
from smallwits.cribbage.rules.cards import RANKS
from smallwits.games.pegging.hands import COUNTS, numbers_of
from smallwits.games.pegging.rules import PONE
from smallwits.solvers.extensive.sequence_form import plan_of, respond

RANK = np.arange(len(RANKS))
ADVICE: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Do not lead a 5": lambda counts: RANKS.index("5") != RANK,
    "Lead a 4 or lower": lambda counts: RANKS.index("4") >= RANK,
    "Do not lead an ace": lambda counts: RANKS.index("A") != RANK,
    "Lead from a pair": lambda counts: counts >= 2,
}
"""Each rule gives the ranks that it allows, from a hand's count of each rank."""


def audits(solution: SequenceTable, peg_net: str) -> list[list[str]]:
    names = {"CFR's solution": None, "`peg_net`": peg_net}
    names |= {f"`{name}`": name for name in ("heuristic", "greedy", "random")}
    rows = [["Pegger", "Exploitability", "Its worst as pone", "Its worst as dealer"]]
    for title, name in names.items():
        result = smallwits.audit(smallwits.load_agent(name, solution.game) if name else solution)
        worsts = (f"{seat.worst:+.4f}" for seat in result.seats.values())
        rows.append([title, f"{result.nash_conv / 2:.4f}", *worsts])
    return rows


def leads(solution: SequenceTable) -> tuple[np.ndarray, ...]:
    """For each hand with a choice: its chance, and by rank its counts, the leads and their costs.

    A cost is against the solution's dealer, if pone plays as well as possible afterwards.
    """
    game, form = solution.game, solution.form
    hands, chances = (it[0] for it in game.chance(game.initial(1, "cpu")))
    counts = COUNTS[numbers_of(hands.numpy())]
    has_choice = (counts > 0).sum(1) > 1
    hands, chances, counts = hands[has_choice], chances[has_choice].numpy(), counts[has_choice]
    state = game.initial(len(hands), "cpu")
    state[:, PONE] = hands
    state = game.masked(state)  # This gives the dealer a hand too.
    worths = form.gradient(1, plan_of(*form.treeplexes[-1], solution.policies[-1]))
    respond(*form.treeplexes[1], worths)
    first = form.treeplexes[1].first[form.numbers(1, state)]
    values = np.where(counts > 0, worths[first[:, None] + (counts > 0).cumsum(1) - 1], -np.inf)
    costs = (values.max(1, keepdims=True) - values) / chances[:, None]
    return chances, counts, solution.policy(state).numpy(), costs


def lead_tables(solution: SequenceTable) -> str:
    chances, counts, policy, costs = leads(solution)
    by_rank = [["Rank", *RANKS], ["Led, when held"], ["Cost of leading it"]]
    for held, led, cost in zip((counts > 0).T, policy.T, costs.T, strict=True):
        by_rank[1].append(f"{np.average(led[held], weights=chances[held]):.0%}")
        by_rank[2].append(f"{np.average(cost[held], weights=chances[held]):.2f}")
    advice = [
        ["Advice", "Deals where it rules out a card", "The solution obeys", "Cost of obeying"]
    ]
    for rule, allows in ADVICE.items():
        allowed = allows(counts) & (counts > 0)
        if (applies := allowed.any(1) & (allowed != (counts > 0)).any(1)).any():
            obeys, cost = (
                np.average(it[applies], weights=chances[applies])
                for it in ((policy * allowed).sum(1), np.where(allowed, costs, np.inf).min(1))
            )
            advice.append([rule, f"{chances[applies].sum():.0%}", f"{obeys:.1%}", f"{cost:.3f}"])
    return f"{markdown(by_rank)}\n{markdown(advice)}"


def main(run: str, peg_net: str, folder: str) -> None:
    solution = smallwits.load_agent(run)
    assert isinstance(solution, SequenceTable)
    caption = (
        "In points a deal, for the play alone: hands dealt at random, with no throw, cut or score."
    )
    Path(folder).mkdir(parents=True, exist_ok=True)
    tables = {"peggers": markdown(audits(solution, peg_net)), "leads": lead_tables(solution)}
    for name, table in tables.items():
        Path(folder, f"{name}.md").write_text(f"{caption}\n\n{table}", encoding="utf-8")


if __name__ == "__main__":
    main(*argv[1:])
