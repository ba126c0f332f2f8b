"""Times solving and auditing Connect Four: against OpenSpiel, and across two board sizes."""

import os
from collections.abc import Iterator
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
import pyspiel
import torch

import smallwits
from benchmarks.measure import Comparison, in_a_new_process, memory_samples, seconds
from smallwits.solvers.stale import forget_all
from smallwits.solvers.tables import table_of


class Cost(NamedTuple):
    positions: int
    table_seconds: float
    audit_seconds: float
    megabytes: float


def connect4(columns: int, rows: int = 4) -> smallwits.Game:
    return smallwits.make_game("connect4", columns=columns, rows=rows)


def nash_conv(columns: int) -> float:
    forget_all()  # So that the game is solved again.
    return smallwits.audit(smallwits.load_agent("random", connect4(columns))).nash_conv


def against_openspiel() -> Comparison:
    ours, found = nash_conv(4), []  # This first call also compiles the kernels, so it is not timed.
    rules, policy = pyspiel.load_game("connect_four(columns=4,rows=4)"), pyspiel.UniformPolicy()
    process = psutil.Process()
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[:1])
    our_time = median(seconds(lambda: nash_conv(4)) for _ in range(3))
    their_time = seconds(
        lambda: found.append(pyspiel.TabularBestResponseMDP(rules, policy).nash_conv())
    )
    process.cpu_affinity(cores)
    assert abs(found[0].nash_conv - ours) < 1e-9
    what = "Solving and auditing Connect Four 4x4"
    return Comparison(what, our_time, "OpenSpiel's best response", their_time, "s")


def cost(columns: int, folder: str, audits: bool) -> Cost:
    """Measures one board size, in a fresh process.

    The game is solved unless `folder` already holds its table.
    """
    os.environ["XDG_CACHE_HOME"] = folder
    torch.set_num_threads(1)
    nash_conv(2)
    game = connect4(columns)
    with memory_samples() as sizes:
        table = seconds(lambda: table_of(game))
        audit = seconds(lambda: audits and smallwits.audit(smallwits.load_agent("perfect", game)))
    return Cost(table_of(game).positions, table, audit, max(sizes) / 1e6)


def comparisons() -> Iterator[Comparison]:
    yield against_openspiel()
    with TemporaryDirectory() as folder:
        small, large, small_again, large_again = (
            in_a_new_process(cost, columns, folder, audits)
            for audits in (False, True)
            for columns in (5, 6)
        )
    times = large.positions / small.positions
    peer = "5x4"
    scaled = f"5x4, times {times:.1f} for the positions"
    what = "Solving Connect Four 6x4, two cores"
    yield Comparison(what, large.table_seconds, scaled, times * small.table_seconds, "s")
    yield Comparison(what, large.megabytes, peer, small.megabytes, "MB")
    yield Comparison(
        "Opening it again", large_again.table_seconds, "solving", large.table_seconds, "s"
    )
    what = "Auditing `perfect` in it, two cores"
    yield Comparison(
        what, large_again.audit_seconds, scaled, times * small_again.audit_seconds, "s"
    )
    yield Comparison(what, large_again.megabytes, peer, small_again.megabytes, "MB")
