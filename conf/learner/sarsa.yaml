# A table. Each move's value goes towards that of the move made after it.
_target_: smallwits.learners.model_free.Sarsa
opponent: self  # Or random, minimax, or perfect, which is the solver.
seat: both  # Against those: x, o, or both in turn.
opening_moves: 4  # A game starts with up to so many random moves, which teach nothing.
discount: 0.9  # Per decision.
parallel_games: 2000  # A round. It learns after each one.
exploration: 0.5  # The share of moves made at random, at first;
final_exploration: 0.05  # and at last,
decay_games: 200000  # after so many games.
step_size: 0.1
symmetry: true  # The images of a position share a row.
