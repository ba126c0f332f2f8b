"""Times the tree search on Connect Four against OpenSpiel's, with the same work at each leaf."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyspiel
import torch
from open_spiel.python.algorithms import mcts

import smallwits
from benchmarks.measure import Comparison, rate
from smallwits.agents import SearchAgent
from smallwits.core.game import State
from smallwits.games.connect4.rules import ConnectFour
from smallwits.search import PolicyValueFunction, search

SIMULATIONS, MANY = 600, 500
GAME, THEIR_GAME = ConnectFour(), pyspiel.load_game("connect_four")


def rollout(state: State) -> tuple[torch.Tensor, torch.Tensor]:
    """Evaluates leaves with uniform priors and the result of one random game."""
    mover, results = GAME.player(state), torch.zeros(len(state))
    rows = torch.arange(len(state))
    while len(rows):
        results[rows] = GAME.outcome(state)
        going = (legal := GAME.legal_moves(state)).any(1)
        moves = (torch.rand(legal.shape) + legal).argmax(1)
        state, rows = GAME.step(state[going], moves[going]), rows[going]
    return torch.zeros(len(mover), GAME.num_moves), mover * results


class NetworkEvaluator(mcts.Evaluator):
    """Lets OpenSpiel's search use our network. Results are cached, as in OpenSpiel's AlphaZero."""

    def __init__(self, agent: SearchAgent) -> None:
        self.agent, self.known = agent, dict[tuple[int, ...], tuple[list[float], float]]()

    def evaluate(self, state: pyspiel.State) -> np.ndarray:
        value = self._infer(state)[1] * (1 - 2 * state.current_player())
        return np.array([value, -value])

    def prior(self, state: pyspiel.State) -> list[tuple[int, float]]:
        return list(zip(state.legal_actions(), self._infer(state)[0], strict=True))

    @torch.inference_mode()
    def _infer(self, state: pyspiel.State) -> tuple[list[float], float]:
        if (key := tuple(state.history())) not in self.known:
            x, o, _ = torch.tensor(state.observation_tensor(0)).view(3, -1, GAME.num_moves).flip(1)
            cells = (x - o).view(1, -1) * (1 - 2 * state.current_player())
            (outputs,) = self.agent.network(self.agent.encoding.features(cells))
            priors = outputs[state.legal_actions()].softmax(0)
            self.known[key] = priors.tolist(), outputs[-1].tanh().item()
        return self.known[key]


def ours(leaves: PolicyValueFunction, at_once: int, trees: int) -> None:
    for start in range(0, trees, at_once):
        roots = GAME.initial(min(at_once, trees - start), "cpu")
        found = search(GAME, leaves, roots, SIMULATIONS)
        # Check that no search stopped early, which would flatter our rate.
        assert found.visits.sum() == len(roots) * SIMULATIONS


def theirs_with_rollouts(trees: int) -> None:
    evaluator = pyspiel.RandomRolloutEvaluator(1, 0)
    bot = pyspiel.MCTSBot(THEIR_GAME, evaluator, 2.0, SIMULATIONS, 1000, True, 0, False)
    for _ in range(trees):
        bot.step(THEIR_GAME.new_initial_state())


def theirs_with_network(agent: SearchAgent, trees: int) -> None:
    puct = mcts.SearchNode.puct_value
    for _ in range(trees):
        evaluator = NetworkEvaluator(agent)
        bot = mcts.MCTSBot(
            THEIR_GAME, agent.c_puct, SIMULATIONS, evaluator, child_selection_fn=puct
        )
        bot.step(THEIR_GAME.new_initial_state())


def comparisons() -> Iterator[Comparison]:
    agent = smallwits.load_agent("connect4_pretrained")
    cases = {
        "rollouts": (rollout, "C++", rate(theirs_with_rollouts, 100)),
        "the network": (agent.policy_value, "Python", rate(partial(theirs_with_network, agent), 5)),
    }
    for how, (leaves, language, theirs) in cases.items():
        for at_once, what in ((1, "one tree"), (MANY, f"{MANY} trees at once")):
            yield Comparison(
                f"Connect Four search by {how}, {what}",
                SIMULATIONS * rate(partial(ours, leaves, at_once), max(at_once, 3)),
                f"OpenSpiel's {language} MCTS",
                SIMULATIONS * theirs,
                "simulations/s",
            )
