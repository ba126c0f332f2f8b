# Mirror descent from sampled games, for a network that must near an equilibrium.
_target_: smallwits.learners.mirror_descent.MirrorDescent
parallel_games: 10000  # The games in a round. Their decisions are pooled by information state.
step_size: 1.0  # A state's step is this, times the root of the share of the games that met it.
exploration: 0.5  # One seat's share of random moves, in turn. With 0, both seats learn in every round.
td_lambda: 1.0
entropy_weight: 0  # It moves to final_entropy_weight as the learning rate falls to 0, so not under scheduler=constant.
final_entropy_weight: 0
value_loss_weight: 0.06
fit: cross_entropy  # Or squared, which in a single update is the policy gradient.
updates_per_round: 30
average_updates: 10  # Of the average policy's network, per round. With 0, the agent is the latest policy.
max_grad_norm: null
