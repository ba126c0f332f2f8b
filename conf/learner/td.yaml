# Self-play. Each position learns the value of the best move from it.
_target_: smallwits.learners.td.TDLearner
target: best_next
td_lambda: 0  # A target's weight on the later ones, up to the first move that is worse than the best.
exploration: 0.8  # The share of moves made at random.
temperature: 0  # Over 0, the other moves are drawn from a softmax of their values.
opening_moves: 0  # A game starts with up to so many random moves.
discount: 0.9  # Per move. It keeps tanh off its limits, and favours a quicker win.
finished_by_rules: true  # The rules value a finished board, not the network.
update_per_error: 6  # A position gets this many updates per unit of its error (null: always one),
update_floor: 0.02  # plus this many, on average.
error_tolerance: 0  # So much of an error does not count.
parallel_games: 500
batch_size: 1
