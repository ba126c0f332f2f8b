# TD that learns from each position in the order of play, with no replay. td.yaml explains the shared keys.
_target_: smallwits.learners.td.OnlineTD
target: best_next
td_lambda: 0
exploration: 0.8
temperature: 0
opening_moves: 0
discount: 0.9
finished_by_rules: true
update_per_error: 6  # A position gets this many updates per unit of its error. null: always one, whatever the next two keys.
update_floor: 0.02  # It gets this many more on average, whatever its error.
error_tolerance: 0  # This much is subtracted from the error before the updates are counted.
parallel_games: 500
batch_size: 1
loss: mse
max_grad_norm: null
