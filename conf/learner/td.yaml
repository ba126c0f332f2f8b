# Self-play. After each round of games, the network is fitted to the latest target of each position seen.
_target_: smallwits.learners.td.TDLearner

parallel_games: 1000  # The games in a round.
exploration: 0.8  # The share of moves made at random.
temperature: 0  # Above 0, the moves that are not random are drawn from a softmax of their values.
opening_moves: 0  # A game starts with up to this many random moves.

target: best_next  # The value of the position's best move. Or result: how its game ended.
td_lambda: 0.9  # TD(lambda), for best_next: the weight of later positions in a target, up to the first move that is not the best.
discount: 0.8  # Per move. It keeps the tanh from saturating, and favours a quicker win.
finished_by_rules: true  # true: a finished game's value comes from the rules, and not from the network.

replay_size: 20000  # The most distinct positions kept. Tic-tac-toe has only 626.
updates_per_round: 120
batch_size: 1024  # If fewer positions are kept, each update uses them all.
loss: rmse  # Or mse, or huber.
# Scale each gradient down to at most this norm. AMSGrad divides by the largest gradient so far,
# so without this its steps would shrink as the errors do.
max_grad_norm: 0.01
