"""Asks an agent for its policy, and tests whether that is how it really plays."""

import random
from collections.abc import Iterable, Iterator
from contextlib import closing
from math import inf
from time import monotonic

import numpy as np
import torch

from smallwits.core.agent import Agent, checked_policy
from smallwits.core.game import SEATS
from smallwits.core.traits import LONGEST
from smallwits.outside.agent import OutsideAgent
from smallwits.outside.examined import FEW_GAMES, SAMPLE_GAMES, SAMPLE_SECONDS
from smallwits.outside.randomness import own_generators, random_state
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.extensive.graph import Floats, GameGraph, Numbers
from smallwits.solvers.turns import questions

SAME = 1e-5
"""How far two probabilities may differ by rounding, which in a network depends on the batch."""


class Answers:
    """The agent's answer in each information state. It sees only that state's example."""

    def __init__(self, agent: Agent, graph: GameGraph) -> None:
        self.agent, self.graph, self.generator = agent, graph, torch.Generator().manual_seed(0)
        self.varies = False
        """Whether it drew random numbers, or answered otherwise in a game."""
        self.games = 0
        if isinstance(agent, OutsideAgent):
            with closing(agent.new_copy(self.generator)) as copy:
                self.policy = self._ask(copy, is_checked=True)
            self._play(self._random_games(SAMPLE_GAMES), SAMPLE_SECONDS)
        else:
            self.policy = self._ask(agent, is_checked=False)

    def confirm(self) -> None:
        """The further tests of an agent from outside before a good verdict.

        With perfect recall, an information state fixes all that the agent was asked before it. So
        one game into each shows every answer that any game could, even if the agent keeps state.
        Where nothing is hidden, it takes all the games for that.
        """
        if not isinstance(self.agent, OutsideAgent):
            return
        if self.graph.traits.hidden:
            self._play(self._paths_to_last_decisions(), inf)
        elif (every := self._every_game_if_few()) is not None:
            self._play(every, inf)
        else:
            self._play(self._paths_to_last_decisions(), SAMPLE_SECONDS)
            self._play(self._random_games(FEW_GAMES), SAMPLE_SECONDS)

    def _ask(self, agent: Agent, is_checked: bool) -> Floats:
        graph, game, parts = self.graph, agent.game, []
        generators = self.generator, *own_generators(agent)
        before, size = random_state(*generators), limits.chunk_size(game)
        with counting("Asking the agent", len(graph.examples), "information states") as add:
            for start in range(0, len(graph.examples), size):
                state = graph.states(graph.examples[start : start + size])
                legal, policy = game.legal_moves(state), agent.policy(state)
                policy = (policy if is_checked else checked_policy(agent, policy, legal)).double()
                parts.append((policy / policy.sum(1, keepdim=True)).nan_to_num()[legal].numpy())
                add(len(state))
        self.varies |= random_state(*generators) != before
        return np.concatenate(parts)

    def _play(self, paths: Iterable[tuple[int, list[int]]], seconds: float) -> None:
        """Takes a fresh copy through each (seat, nodes), and checks that it follows the policy."""
        assert isinstance(self.agent, OutsideAgent)
        graph, end = self.graph, monotonic() + seconds
        with counting("Playing it", unit="games") as add:
            for sign, nodes in paths:
                states = graph.information_of[[n for n in nodes if graph.edges.players[n] == sign]]
                if self.varies or monotonic() > end:
                    return
                if len(states := states[states >= 0]):
                    self._compare(states)
                self.games += 1
                add(1)

    def _compare(self, states: Numbers) -> None:
        assert isinstance(self.agent, OutsideAgent)
        graph, copy = self.graph, self.agent.new_copy(self.generator)
        asked = questions(self.agent.game, graph.states(graph.examples[states]))
        before = random_state(self.generator)
        with closing(copy), copy.guard:
            for state, question in zip(states, asked, strict=True):
                expected = self.policy[graph.slots[state] : graph.slots[state + 1]]
                said = copy.reply(question, None)
                found = np.array([said.get(move, 0.0) for move in question.moves])
                self.varies |= not np.allclose(found / (found.sum() or 1), expected, 0, SAME)
        self.varies |= random_state(self.generator) != before

    def _next_nodes(self, sign: int, node: int) -> list[int]:
        """Those that can follow a node, however unlikely, when the agent has the seat `sign`."""
        edges = self.graph.edges
        children = edges.children[edges.first[node] : edges.first[node + 1]]
        if edges.players[node] == sign:
            children = children[self.policy[edges.first_slots[node] :][: len(children)] > 0]
        return children.tolist()

    def _random_games(self, games: int) -> Iterator[tuple[int, list[int]]]:
        draws = random.Random(games)
        for sign in [*SEATS.values()] * games:
            nodes = [0]
            while len(nodes) < LONGEST and (choices := self._next_nodes(sign, nodes[-1])):
                nodes.append(draws.choice(choices))
            yield sign, nodes

    def _every_game_if_few(self) -> list[tuple[int, list[int]]] | None:
        games: list[tuple[int, list[int]]] = []
        waiting = [(sign, [0]) for sign in SEATS.values()]
        while waiting:
            sign, nodes = waiting.pop()
            if len(nodes) > LONGEST or len(games) > 2 * FEW_GAMES:
                return None
            if choices := self._next_nodes(sign, nodes[-1]):
                waiting += [(sign, [*nodes, node]) for node in choices]
            else:
                games.append((sign, nodes))
        return games

    def _paths_to_last_decisions(self) -> Iterator[tuple[int, list[int]]]:
        graph, covered = self.graph, np.zeros(len(self.graph.examples), bool)
        for state in range(len(covered) - 1, -1, -1):
            if not covered[state]:
                last = int(graph.examples[state])
                sign, nodes = (
                    graph.edges.players[last],
                    [0, *graph.edges.children[graph.path_to(last)]],
                )
                covered[
                    graph.information_of[[n for n in nodes if graph.edges.players[n] == sign]]
                ] = True
                yield sign, nodes
