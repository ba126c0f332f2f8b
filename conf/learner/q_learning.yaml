# A table. Each move's value goes towards that of the best move after it.
_target_: smallwits.learners.model_free.QLearning
opponent: self  # Or random, minimax, or perfect, which is the solver.
seat: both  # Against those: x, o, or both in turn.
opening_moves: 0  # A game starts with up to so many random moves, which teach nothing.
discount: 0.9  # Per decision.
parallel_games: 5000  # A round. It learns after each one.
exploration: 1.0  # The share of moves made at random, at first;
final_exploration: 0.5  # and at last,
decay_games: 100000  # after so many games.
step_size: 0.5
symmetry: true  # The images of a position share a row.
