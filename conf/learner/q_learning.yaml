# Tabular Q-learning. Each move's value moves towards the value of the best next move.
_target_: smallwits.learners.model_free.QLearning
opponent: self  # Or random, minimax, or perfect, which is the solver.
seat: both  # The learner's side, unless opponent=self: x, o, or both in turn.
opening_moves: 0  # A game starts with up to this many random moves, not learned from. None if anything is hidden.
discount: 0.9  # Per decision.
parallel_games: 5000  # The games in a round. The agent is updated after each round.
exploration: 1.0  # The share of moves made at random, at the start.
final_exploration: 0.5  # The share of random moves after decay_games.
decay_games: 100000  # The games over which exploration falls to final_exploration.
step_size: 0.5
symmetry: true  # A position's rotations and reflections share one row of the table, unless anything is hidden.
