# Self-play by TD. Then the solver mends the mistakes in the agent's own games, until none is left.
_target_: smallwits.learners.correction.Correction
self_play_epochs: 2
games_per_epoch: 10000
td_lambda: 0.6
exploration: 0.3
opening_moves: 0
discount: 0.99
parallel_games: 1000
patch_tuples: 30  # The corrections go into a second network, of tuples of scattered cells.
patch_length: 13  # At most half the board is used.
quick_moves: 0  # Its first lesson is the quickest win, for so many moves. That shrinks its games.
margin: 0.1  # The lead, before tanh, that a move is to have over each rival.
reach: 0.25  # A rival within so much is kept behind, so that a lesson changes no other move.
