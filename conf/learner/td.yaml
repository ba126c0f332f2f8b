# Self-play. Each position learns the value of the best move from it.
_target_: smallwits.learners.SelfPlay
target: best_next
exploration: 0.8  # The share of moves made at random.
discount: 0.9  # Per move. It keeps tanh off its limits, and favours a quicker win.
finished_by_rules: true  # The rules value a finished board, not the network.
update_floor: 0.05  # A position is learned with this chance (1: always),
update_per_error: 3  # plus this times its error.
parallel_games: 500
batch_size: 1
