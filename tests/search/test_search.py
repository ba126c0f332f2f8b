import pytest
import torch

import smallwits
from smallwits.agents.baselines import MinimaxAgent
from smallwits.games.connect4.rules import ConnectFour
from smallwits.search import mcts, search
from smallwits.search.mcts import DEFAULT_SETTINGS
from smallwits.training.job import learner_for


def know_nothing(state):
    return torch.zeros(len(state), 9), torch.zeros(len(state))


def after(game, moves):
    state = game.initial(1, "cpu")
    for move in moves:
        state = game.step(state, torch.tensor([move]))
    return state


@pytest.mark.parametrize(
    ("moves", "good"), [((0, 3, 1, 4), {2}), ((0, 4, 1), {2}), ((0, 4, 8), {1, 3, 5, 7})]
)
def test_values_are_taken_from_the_right_side(game, moves, good):
    assert (
        int(
            search(game, know_nothing, after(game, moves), 200)
            .action_scores(DEFAULT_SETTINGS)
            .argmax()
        )
        in good
    )


def test_every_proof_is_the_solvers_verdict_and_the_chosen_move_is_optimal(game, graph, solution):
    nodes = ((graph.depths >= 4) & ~graph.is_finished).nonzero()[:, 0]
    found = search(game, know_nothing, graph.states[nodes], 250)
    proven = found.proven & graph.legal[nodes]
    assert proven.any(1).all()
    assert torch.equal(found.values[proven], solution.move_values[nodes][proven])
    assert solution.optimal[nodes, found.action_scores(DEFAULT_SETTINGS).argmax(1)].all()


def test_true_values_guide_it_where_nothing_is_proven(game, graph, solution):
    def know_all(state):
        return know_nothing(state)[0], solution.move_values[graph.nodes(state)].amax(1)

    nodes = (graph.depths <= 2).nonzero()[:, 0]
    found = search(game, know_all, graph.states[nodes], 12)
    assert not (found.proven & graph.legal[nodes]).any()
    assert solution.optimal[nodes, found.action_scores(DEFAULT_SETTINGS).argmax(1)].all()


def test_a_tree_does_not_depend_on_its_batch(game, graph):
    states = graph.states[:12]
    together = search(game, know_nothing, states, 30)
    assert (together.visits.sum(1) == 30).all()
    assert torch.equal(together.visits[7:8], search(game, know_nothing, states[7:8], 30).visits)


@pytest.mark.parametrize("moves", ["", "4453", "445", "3333334444441111117"])
def test_prefetching_saves_batches_and_changes_nothing(monkeypatch, moves):
    game, batches = ConnectFour(), []
    weights = torch.randint(-4, 5, (42, 8), generator=torch.Generator().manual_seed(0)) / 64

    def exact_in_any_batch(state):
        batches.append(len(state))
        outputs = game.cells(state).float() @ weights
        return outputs[:, :-1], outputs[:, -1].clamp(-1, 1)

    early, early_batches = search(game, exact_in_any_batch, game.parse(moves), 300), len(batches)
    monkeypatch.setattr(mcts, "LEAVES_AT_ONCE", 1)
    batches.clear()
    torch.testing.assert_close(early, search(game, exact_in_any_batch, game.parse(moves), 300))
    assert set(batches) == {1}
    assert early_batches < len(batches) / 4


@pytest.mark.parametrize("simulations", [0, 5])
def test_a_huge_logit_on_a_taken_square_still_gives_a_legal_move(game, simulations):
    agent = learner_for("model=policy_value_net", "encoding.symmetry=false").agent()
    agent.network.last[-1].bias.data[4] = 1000
    policy = agent.with_simulations(simulations).policy(after(game, [4]))
    assert (policy.sum(), policy[0, 4]) == (1, 0)


def test_minimax_sees_as_far_as_its_depth():
    # After 4 4 5, X threatens an open three, which is lost four moves on unless O plays beside it.
    game = ConnectFour()
    lost = [MinimaxAgent(game, depth).scores(game.parse("445"))[0] < -1e5 for depth in (3, 4)]
    assert not lost[0].any()
    assert lost[1].tolist() == [True, True, False, True, True, False, True]


def test_moves_that_were_never_tried_have_no_value():
    agent = learner_for("model=policy_value_net", "player.simulations=5").agent()
    analysis = smallwits.analyze(agent, "xx./oo./...")
    assert [(move.move, move.score) for move in analysis.moves if move.score >= -1] == [(2, 1)]
    assert analysis.picture().width > 0
    with pytest.raises(ValueError, match="from 0 to 20,000"):
        agent.with_simulations(40_000)
