# Q-learning with a network, a replay buffer and a target network.
_target_: smallwits.learners.model_free.DQN
opponent: self  # Or random, minimax, or perfect, which is the solver.
seat: both  # Its seat against an opponent other than self: x, o, or both in turn.
opening_moves: 0  # A game starts with up to this many random moves, which are not learned from.
discount: 0.9  # Per decision.
parallel_games: 500  # The games in a round. The agent is updated after each round.
exploration: 1.0  # The share of moves made at random, at the start.
final_exploration: 0.5  # It falls to this share,
decay_games: 20000  # over this many games.
replay_size: 100000  # The most decisions kept.
replay_ratio: 2  # How often each decision is learned from, on average.
batch_size: 512
target_rounds: 1  # The target network is copied from the network every this many rounds.
