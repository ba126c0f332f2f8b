"""An agent's answers in a game that has a graph. It is asked about every information state."""

import random
from collections.abc import Iterator
from math import inf

import numpy as np

from smallwits.core.agent import Agent
from smallwits.core.game import SEATS
from smallwits.core.traits import LONGEST
from smallwits.evaluation.extensive.answers import Answers, Ask, Script
from smallwits.outside.examined import FEW_GAMES, SAMPLE_SECONDS
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.extensive.graph import Floats, GameGraph, Numbers


class GraphAnswers(Answers[Floats]):
    def __init__(self, agent: Agent, graph: GameGraph) -> None:
        self.graph = graph
        super().__init__(agent)

    def gather(self, ask: Ask) -> Floats:
        examples, size, parts = self.graph.examples, limits.chunk_size(self.agent.game), []
        with counting("Asking the agent", len(examples), "information states") as add:
            for start in range(0, len(examples), size):
                parts.append(ask(state := self.graph.states(examples[start : start + size])))
                add(len(state))
        return np.concatenate(parts)

    def random_games(self, games: int) -> Iterator[Script]:
        draws = random.Random(games)
        for sign in [*SEATS.values()] * games:
            nodes = [0]
            while len(nodes) < LONGEST and (choices := self._next_nodes(sign, nodes[-1])):
                nodes.append(draws.choice(choices))
            yield self._script(self._decisions(sign, nodes))

    def confirm(self, signs: list[int]) -> None:
        if self.graph.traits.hidden:
            self.play(self._games_to_last_decisions(signs), inf)
        elif (every := self._every_game_if_few(signs)) is not None:
            self.play((self._script(self._decisions(*game)) for game in every), inf)
        else:
            self.play(self._games_to_last_decisions(signs), SAMPLE_SECONDS)
            self.play(self.random_games(FEW_GAMES), SAMPLE_SECONDS)

    def _decisions(self, sign: int, nodes: list[int]) -> Numbers:
        """The information states of one seat along a game."""
        states = self.graph.information_of[nodes]
        return states[(states >= 0) & (self.graph.edges.players[nodes] == sign)]

    def _script(self, states: Numbers) -> Script:
        graph = self.graph
        answers = [self.policy[graph.slots[it] : graph.slots[it + 1]] for it in states]
        return Script(graph.states(graph.examples[states]), answers)

    def _next_nodes(self, sign: int, node: int) -> list[int]:
        """Those that can follow a node, however unlikely, when the agent has the seat `sign`."""
        edges = self.graph.edges
        children = edges.children[edges.first[node] : edges.first[node + 1]]
        if edges.players[node] == sign:
            children = children[self.policy[edges.first_slots[node] :][: len(children)] > 0]
        return children.tolist()

    def _every_game_if_few(self, signs: list[int]) -> list[tuple[int, list[int]]] | None:
        games: list[tuple[int, list[int]]] = []
        waiting = [(sign, [0]) for sign in signs]
        while waiting:
            sign, nodes = waiting.pop()
            if len(nodes) > LONGEST or len(games) > 2 * FEW_GAMES:
                return None
            if choices := self._next_nodes(sign, nodes[-1]):
                waiting += [(sign, [*nodes, node]) for node in choices]
            else:
                games.append((sign, nodes))
        return games

    def _games_to_last_decisions(self, signs: list[int]) -> Iterator[Script]:
        graph, edges = self.graph, self.graph.edges
        covered = ~np.isin(edges.players[graph.examples], signs)
        for state in range(len(covered) - 1, -1, -1):
            if not covered[state]:
                last = int(graph.examples[state])
                nodes = [0, *edges.children[graph.path_to(last)]]
                covered[states := self._decisions(edges.players[last], nodes)] = True
                yield self._script(states)
