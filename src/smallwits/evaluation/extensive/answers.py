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
from smallwits.outside.agent import OutsideAgent
from smallwits.outside.examined import FEW_GAMES, SAMPLE_GAMES, SAMPLE_SECONDS
from smallwits.outside.randomness import own_generators, random_state
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.extensive.graph import Floats, GameGraph, Numbers
from smallwits.solvers.extensive.sweeps import edge_weights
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
        """
        if isinstance(self.agent, OutsideAgent):
            if self.graph.traits.hidden:
                self._play(self._paths_to_last_decisions(), inf)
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

    def _random_games(self, games: int) -> Iterator[tuple[int, list[int]]]:
        """Games between the policy and a random player, in each seat in turn."""
        edges, draws = self.graph.edges, random.Random(games)
        weights = edge_weights(edges, self.policy)
        for sign in [*SEATS.values()] * games:
            nodes = [0]
            while choices := range(edges.first[nodes[-1]], edges.first[nodes[-1] + 1]):
                own = weights[choices.start : choices.stop]
                is_random = edges.players[nodes[-1]] == -sign or not own.any()
                (edge,) = draws.choices(choices, None if is_random else own.tolist())
                nodes.append(int(edges.children[edge]))
            yield sign, nodes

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
