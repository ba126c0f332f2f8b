# TD that looks for the games in which it can be beaten and trains on those, until it is proved optimal.
# It uses no solver.
_target_: smallwits.learners.refutation.Refutation
td_lambda: 0.6
exploration: 0.3
opening_moves: 0
discount: 0.99
parallel_games: 1000
batch_size: 1
walk_every: 10000  # Training games between searches for ways to beat the agent.
walk_width: 100000  # The most positions that the search keeps per move number. If it drops any, it proves nothing.
refuted_share: 0.75  # The share of training games that follow one of the games found.
loss: mse
max_grad_norm: null  # Scale each gradient down to at most this norm.
