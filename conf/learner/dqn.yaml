# Q-learning with a network, a replay buffer and a target network.
_target_: smallwits.learners.model_free.DQN
opponent: self  # Or random, minimax, or perfect, which is the solver.
seat: both  # Against those: x, o, or both in turn.
opening_moves: 0  # A game starts with up to so many random moves, which teach nothing.
discount: 0.9  # Per decision.
parallel_games: 500  # A round. It learns after each one.
exploration: 1.0  # The share of moves made at random, at first;
final_exploration: 0.5  # and at last,
decay_games: 20000  # after so many games.
replay_size: 100000  # The most decisions kept.
replay_ratio: 2  # How often one is learned from, on average.
batch_size: 512
target_rounds: 1  # The target network is a copy made after each so many rounds.
