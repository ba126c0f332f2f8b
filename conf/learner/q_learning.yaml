# Tabular Q-learning. Each move's value moves towards the value of the best next move.
_target_: smallwits.learners.model_free.QLearning
opponent: self  # Or random, minimax, or perfect, which is the solver.
seat: both  # Its seat against an opponent other than self: x, o, or both in turn.
opening_moves: 0  # A game starts with up to this many random moves, which are not learned from.
discount: 0.9  # Per decision.
parallel_games: 5000  # The games in a round. The agent is updated after each round.
exploration: 1.0  # The share of moves made at random, at the start.
final_exploration: 0.5  # It falls to this share,
decay_games: 100000  # over this many games.
step_size: 0.5
symmetry: true  # A position's rotations and reflections share one row of the table.
