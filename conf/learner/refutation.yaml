# TD whose games follow the lines that refute it, until it is proved optimal. No solver.
_target_: smallwits.learners.refutation.Refutation
td_lambda: 0.6
exploration: 0.3
opening_moves: 0
discount: 0.99
parallel_games: 1000
batch_size: 1
walk_every: 10000  # Games.
walk_width: 100000  # The most positions kept at one move. A walk that drops any proves nothing.
refuted_share: 0.75  # Of the games, those that follow a refutation.
