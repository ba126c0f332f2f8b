"""Walks a game once, breadth first, to make its `GameGraph`. It needs only the rules."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, Rules, State, class_name, information_states
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.cache_keys import shared_instance
from smallwits.solvers.extensive.graph import Edges, GameGraph
from smallwits.solvers.extensive.moves import Branches
from smallwits.solvers.extensive.survey import (
    Survey,
    histories_exceed,
    states_surely_exceed,
    survey,
)
from smallwits.solvers.index import Index, first_places

STATES_AT_ONCE = 50_000
DEEPEST_FIRST_ENDING = 5_000
ESTIMATE_MARGIN = 1.2
SUM_TOLERANCE = 1e-6
"""How far chance's probabilities may be from summing to 1. They are then scaled to sum to it."""


def graph_if_any(game: Game) -> GameGraph | None:
    """None if the game is too large."""
    return walked_once(shared_instance(game))[1]


def survey_of(game: Game) -> Survey:
    return walked_once(shared_instance(game))[0]


@lru_cache(maxsize=4)
def walked_once(game: Game) -> tuple[Survey, GameGraph | None]:
    """It is cached until `forget_if_changed` clears it."""
    found = survey(rules := game.uncached_rules)
    # A board game has exact methods that need no such graph, and walks only to run faster.
    limit = 2 * limits.SMALL if found.traits.is_board else limits.MAX_HISTORIES
    if histories_exceed(rules, ESTIMATE_MARGIN * limit) and (
        found.surely_hides or states_surely_exceed(rules, limit)
    ):
        return found, None
    return found, walk(rules, limit)


def walk(rules: Rules, limit: int) -> GameGraph | None:
    """None if there are more than `limit` states.

    The order of the information states must never change, as CFR's checkpoints depend on it.
    """
    opening = rules.initial(1, "cpu")
    index, information = Index(_narrow(opening)), None
    parts, done, has_ended = list[tuple[Tensor, ...]](), 0, False
    with counting("Walking the game") as add:
        while len(state := index.states[done : done + STATES_AT_ONCE].to(opening.dtype)):
            players = rules.player(state).to(torch.int8)
            rows, moves, chances = Branches.of(rules, state, players)
            counts = rows.bincount(minlength=len(state))
            chances = _checked_chances(rules, state, players, rows, chances)
            outcomes = torch.zeros(len(state), dtype=torch.double)
            if (is_over := counts == 0).any():
                outcomes[is_over] = rules.outcome(state[is_over]).double()
                has_ended = True
            if len(parts) > DEEPEST_FIRST_ENDING and not has_ended:
                raise _never_ends(rules)
            seen = torch.full((len(state),), -1, dtype=torch.int32)
            if (decides := (players != 0) & ~is_over).any():
                keys = _narrow(information_states(rules, state[decides]))
                information = information or Index(keys[:0])
                seen[decides] = information.add(keys).int()
            # A game's rules need not accept an empty batch.
            after = rules.step(state.index_select(0, rows), moves) if len(rows) else state[:0]
            children = index.add(_narrow(after)).int()
            parts.append((players, counts.int(), outcomes, seen, moves, children, chances))
            done += len(state)
            add(len(state))
            if len(index) > limit or index.states.nbytes > limits.MAX_BYTES:
                return None
    assert information
    return _assembled(rules, index, information, parts)


def _assembled(
    rules: Rules, index: Index, information: Index, parts: list[tuple[Tensor, ...]]
) -> GameGraph:
    columns = (torch.cat(column).numpy() for column in zip(*parts, strict=True))
    players, counts, outcomes, seen, moves, children, chances = columns
    parts.clear()
    if counts.all():
        raise _never_ends(rules)
    examples = first_places(seen, len(information)).astype(np.int32)
    first, slots = (np.append(0, n.cumsum()).astype(np.int32) for n in (counts, counts[examples]))
    edges = Edges(players, first, slots[seen], moves, children, chances)
    dtype = rules.initial(1, "cpu").dtype
    graph = GameGraph(
        rules.num_moves, dtype, index, edges, outcomes, information, seen, examples, slots
    )
    _check_legal_moves(rules, graph)
    return graph


def _never_ends(rules: Rules) -> UserError:
    return UserError(
        f"{class_name(rules)} never ends, or not within {DEEPEST_FIRST_ENDING:,} moves; once it is"
        " over, `legal_moves` must be empty, and `player` must not give 0, which is for chance"
    )


def _checked_chances(
    rules: Rules, state: State, players: Tensor, rows: Tensor, chances: Tensor
) -> Tensor:
    totals = rows.bincount(chances, minlength=len(state)).double().where(players == 0, 1)
    is_wrong = ~((totals - 1).abs() <= SUM_TOLERANCE)
    is_wrong[rows[chances < 0]] = True
    if is_wrong.any():
        row = is_wrong.nonzero()[0, 0]
        raise wrong_chances(rules, state[row].tolist(), float(totals[row]))
    return chances / totals[rows]


def wrong_chances(rules: Rules, state: list[int], total: float) -> UserError:
    return UserError(
        f"{class_name(rules)}.chance gives probabilities that sum to {total:.7g} in the state"
        f" {tuple(state)}; they must sum to 1, and none may be negative"
    )


def _check_legal_moves(rules: Rules, graph: GameGraph) -> None:
    """States that look alike must have the same moves, or the moves would tell them apart."""
    edges, counts = graph.edges, np.diff(graph.edges.first)
    nodes = np.flatnonzero(graph.information_of >= 0)
    if len(nodes) == len(graph.examples):
        return
    examples = graph.examples[graph.information_of[nodes]]
    differs = counts[nodes] != counts[examples]
    for place in range(counts[nodes].max()):
        has = ~differs & (place < counts[nodes])
        own, usual = (edges.moves[edges.first[some[has]] + place] for some in (nodes, examples))
        differs[has] = own != usual
    if differs.any():
        at = differs.argmax()
        raise telltale_moves(rules, graph.states(np.array([examples[at], nodes[at]])))


def telltale_moves(rules: Rules, pair: State) -> UserError:
    one, other = map(tuple, pair.tolist())
    return UserError(
        f"{class_name(rules)}.legal_moves gives away what is hidden: it differs between the states"
        f" {one} and {other}, which look the same; let `observe` show the difference"
    )


def _narrow(rows: Tensor) -> Tensor:
    """The same integers in the fewest bytes. An `Index` widens its own as it needs to."""
    least, most = map(int, rows.aminmax()) if rows.numel() else (0, 0)
    types = torch.int8, torch.int16, torch.int32, torch.int64
    return rows.to(
        next(t for t in types if torch.iinfo(t).min <= least and most <= torch.iinfo(t).max)
    )
