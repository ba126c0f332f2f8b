# Self-play by TD. Then the solver corrects the mistakes in the agent's own games, until none is left.
_target_: smallwits.learners.correction.Correction
self_play_epochs: 2
games_per_epoch: 10000
td_lambda: 0.6
exploration: 0.3
opening_moves: 0
discount: 0.99
parallel_games: 1000
patch_tuples: 30  # The corrections go into a second network, of tuples of scattered cells.
patch_length: 13  # The cells in each of those tuples, capped at half the board.
quick_moves: 0  # In this many opening moves, teach the quickest win. That leaves fewer games to check.
margin: 0.1  # How far, before the tanh, a corrected move's value must exceed each other move's.
# Rival moves whose value is within `reach` of the right move's are also trained to stay below it,
# so that correcting one position does not break another.
reach: 0.25
max_grad_norm: null  # Scale each gradient down to at most this norm.
