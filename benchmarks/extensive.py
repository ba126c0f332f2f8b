"""CFR and the exact audit of games with chance and hidden cards, beside OpenSpiel's C++."""

import sys
from collections.abc import Iterator

import pyspiel
import torch

import smallwits
from benchmarks.measure import Comparison, advance, in_a_new_process, memory_samples, rate, seconds
from smallwits.training.job import learner_for

GAMES = {"Leduc": ("leduc", "leduc_poker"), "Liar's Dice": ("liars_dice", "liars_dice")}
ITERATIONS = {"Leduc": (20_000, 100), "Liar's Dice": (1000, 4)}


def first_audit(name: str, agent: str, options: dict[str, int]) -> tuple[float, float, int]:
    """The seconds, the peak megabytes and the states. Compiled code is loaded beforehand."""
    torch.set_num_threads(1)
    for small in (smallwits.make_game("kuhn"), smallwits.make_game("pig", target=5)):
        smallwits.audit(smallwits.load_agent("random", small))
    game, results = smallwits.make_game(name, **options), []
    with memory_samples() as sizes:
        spent = seconds(lambda: results.append(smallwits.audit(smallwits.load_agent(agent, game))))
    return spent, max(sizes) / 1e6, len(results[0].solution.graph.index)


def beside_openspiel(title: str, name: str, peer: str) -> Iterator[Comparison]:
    rules, learner = pyspiel.load_game(peer), learner_for(f"game={name}", "learner.variant=plus")
    solver, (many, few) = pyspiel.CFRPlusSolver(rules), ITERATIONS[title]
    ours = rate(lambda count: advance(learner, count), many)
    theirs = rate(lambda count: [solver.evaluate_and_update_policy() for _ in range(count)], few)
    yield Comparison(f"CFR+ in {title}", ours, "OpenSpiel", theirs, "iterations/s")

    result = smallwits.audit(smallwits.load_agent("random", learner.game))
    table = pyspiel.UniformRandomPolicy(rules)
    if abs(result.nash_conv - pyspiel.nash_conv(rules, table)) > 1e-9:
        sys.exit(f"error: the two NashConvs of {title} differ")
    ours = rate(lambda count: [result.solution.nash_conv(result.policy) for _ in range(count)], 500)
    theirs = rate(lambda count: [pyspiel.nash_conv(rules, table) for _ in range(count)], 2)
    yield Comparison(f"NashConv of a table in {title}", ours, "OpenSpiel", theirs, "audits/s")
    first = in_a_new_process(first_audit, name, "random", {})[0]
    yield Comparison(
        f"A whole first audit of {title}", first, "OpenSpiel's NashConv", 1 / theirs, "s"
    )


def growth(
    title: str, name: str, agent: str, key: str, small: int, large: int
) -> Iterator[Comparison]:
    (few, base, states), (spent, peak, more) = (
        in_a_new_process(first_audit, name, agent, {key: size}) for size in (small, large)
    )
    what, factor = f"Solving and auditing {title}, {more:,} states", more / states
    peer = f"{key}={small}, times {factor:.1f} for the states"
    yield Comparison(what, spent, peer, few * factor, "s")
    yield Comparison(what, peak, f"{key}={small}", base, "MB")


def comparisons() -> Iterator[Comparison]:
    for title, (name, peer) in GAMES.items():
        yield from beside_openspiel(title, name, peer)
    yield from growth("Pig to 100", "pig", "perfect", "target", 50, 100)
    yield from growth("Liar's Dice with 8 sides", "liars_dice", "random", "sides", 7, 8)
