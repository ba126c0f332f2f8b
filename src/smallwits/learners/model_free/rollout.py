"""Plays a batch of games with a model-free policy, against itself or a fixed opponent."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.game import State
from smallwits.learners.model_free.decisions import Decisions, round_of_decisions
from smallwits.learners.model_free.rollout_kernel import play_on_graph
from smallwits.learners.rounds import Round
from smallwits.solvers.extensive.moves import draw, draw_outcomes
from smallwits.solvers.graph import StateGraph
from smallwits.solvers.simulator import Simulator

Policy: TypeAlias = Callable[[State], Tensor]
"""Maps positions to [batch, moves] weights. Moves are sampled in proportion to their weights."""
GAMES_CHECKED = 200


class GameSetups(NamedTuple):
    """Everything about a batch of games that is settled before they are played."""

    seats: Tensor
    """[games]: the learner's side against a fixed opponent, +1 for X and -1 for O."""
    opening_lengths: Tensor
    """[games]: how many random moves each game starts with."""
    uniforms: Tensor
    """[games, max_length]: the random number, in (0, 1], that picks each move."""


class Environment:
    """A game, and the learner's fixed opponent if it has one.

    A state is a node number if the game has a state graph (a table of all its positions).
    """

    def __init__(
        self,
        simulator: Simulator,
        device: str,
        opponent: Agent | None,
        seats: list[int],
        compiled: bool,
    ) -> None:
        """Against an opponent, the learner cycles through `seats` from one game to the next."""
        self.simulator, self.device = simulator, device
        self.compiled, self._is_checked = compiled and device == "cpu", False
        self.seats = torch.tensor(seats, device=device)
        self.opponent: Policy | None = None
        if opponent:
            self.opponent = simulator.tabulate(
                lambda state: opponent.policy(state.cpu()).to(device), unfinished_only=True
            )

    def play(
        self,
        policy: Policy,
        games: int,
        opening_moves: int,
        first_game: int,
        generator: torch.Generator,
    ) -> Round[Decisions]:
        """Play `games` games, each of which starts with up to `opening_moves` random moves.

        `first_game` is the number of the first of them within the run, which decides the seats.
        """
        graph, device = self.simulator.graph, self.device
        numbers = torch.arange(first_game, first_game + games, device=device)
        lengths = torch.randint(opening_moves + 1, (games,), generator=generator, device=device)
        # 0 is excluded, because it could pick a move whose probability is 0.
        shape = games, self.simulator.rules.max_length
        uniforms = 1 - torch.rand(shape, generator=generator, device=device)
        setups = GameSetups(self.seats[numbers % len(self.seats)], lengths, uniforms)
        # Numba needs the policy at every position, so use it only if about as many moves are
        # played.
        if self.compiled and graph is not None and len(graph) <= uniforms.numel():
            if not self._is_checked:
                self.compiled, self._is_checked = self._numba_agrees(graph, policy, setups), True
            if self.compiled:
                return self.play_in_numba(graph, policy, setups)
        return self.play_in_torch(policy, setups)

    def play_in_torch(self, policy: Policy, setups: GameSetups) -> Round[Decisions]:
        """Advance all the unfinished games together, one move at a time."""
        rules, (seats, opening_lengths, uniforms) = self.simulator.rules, setups
        going = torch.arange(len(seats), device=self.device)
        state = rules.initial(len(seats), self.device)
        outcomes = uniforms.new_zeros(len(seats))
        decisions_by_ply: list[list[Tensor]] = []
        while len(going) and (ply := len(decisions_by_ply)) < rules.max_length:
            mover = rules.player(state)
            weights = rules.legal_moves(state).float()  # An opening move is uniformly random.
            learner_moves = past_opening = (opening_lengths[going] <= ply) & (mover != 0)
            if self.opponent:
                learner_moves = past_opening & (mover == seats[going])
                if len(rows := (past_opening & ~learner_moves).nonzero()[:, 0]):
                    weights[rows] = self.opponent(state[rows]).float()
            if len(rows := learner_moves.nonzero()[:, 0]):
                weights[rows] = policy(state[rows])
            moves = draw(weights, uniforms[going, ply])
            if rules.traits.chance and (rolls := mover == 0).any():
                moves[rolls] = draw_outcomes(rules, state[rolls], uniforms[going[rolls], ply])
            decisions_by_ply.append([column[rows] for column in (going, state, moves, mover)])

            state = rules.step(state, moves)
            outcomes[going], unfinished = rules.outcome(state).float(), ~rules.finished(state)
            going, state = going[unfinished], state[unfinished]
        games, states, moves, movers = map(torch.cat, zip(*decisions_by_ply, strict=True))
        games, order = games.sort(stable=True)
        return round_of_decisions(
            games, states[order], moves[order], movers[order], outcomes, rules.traits.hidden
        )

    def play_in_numba(
        self, graph: StateGraph, policy: Policy, setups: GameSetups
    ) -> Round[Decisions]:
        """Play the same games as `play_in_torch`, from tables of the policies at every node."""
        nodes = torch.arange(len(graph))
        weights = [graph.legal, policy(nodes)]
        if self.opponent:
            weights.append(self.opponent(nodes))
        cumulative = torch.stack([table.float() for table in weights]).cumsum(2)
        played = play_on_graph(
            graph.arrays(), cumulative.numpy(), *(part.numpy() for part in setups)
        )
        games, states, moves, final_nodes = map(torch.from_numpy, played)
        outcomes = graph.outcome(final_nodes)
        return round_of_decisions(games, states, moves, graph.player(states), outcomes)

    def _numba_agrees(self, graph: StateGraph, policy: Policy, setups: GameSetups) -> bool:
        """Tries some games both ways: `play_in_torch` is the definition, and may be edited."""
        table = policy(torch.arange(len(graph)))  # So that both see the same rounding.
        some = GameSetups(*(part[:GAMES_CHECKED] for part in setups))
        fast = self.play_in_numba(graph, table.__getitem__, some)
        defined = self.play_in_torch(table.__getitem__, some)
        return all(map(torch.equal, (*fast.rows, fast.outcomes), (*defined.rows, defined.outcomes)))
