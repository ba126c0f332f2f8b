# Self-play. Each position learns the value of the best move from it.
_target_: smallwits.learners.td.TDLearner
target: best_next
td_lambda: 0  # TD(lambda): the weight of later positions in a target, up to the first move that is not the best.
exploration: 0.8  # The share of moves made at random.
temperature: 0  # Above 0, the moves that are not random are drawn from a softmax of their values.
opening_moves: 0  # A game starts with up to this many random moves.
discount: 0.9  # Per move. It keeps the tanh from saturating, and favours a quicker win.
finished_by_rules: true  # true: a finished game's value comes from the rules, and not from the network.
update_per_error: 6  # A position gets this many updates per unit of its error. null: always one.
update_floor: 0.02  # It gets this many more on average, whatever its error.
error_tolerance: 0  # This much is subtracted from the error before the updates are counted.
parallel_games: 500
batch_size: 1
