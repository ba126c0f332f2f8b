# Q-learning with a network, a replay buffer and a target network.
_target_: smallwits.learners.model_free.DQN
opponent: self  # Or random, minimax, or perfect, which is the solver.
seat: both  # The learner's side, unless opponent=self: x, o, or both in turn.
opening_moves: 0  # A game starts with up to this many random moves, not learned from. None if anything is hidden.
discount: 0.9  # Per decision.
parallel_games: 500  # The games in a round. The agent is updated after each round.
exploration: 1.0  # The share of moves made at random, at the start.
final_exploration: 0.5  # The share of random moves after decay_games.
decay_games: 20000  # The games over which exploration falls to final_exploration.
replay_size: 100000  # The replay buffer's capacity, in transitions.
replay_ratio: 2  # How often each decision is learned from, on average.
batch_size: 512
target_rounds: 1  # The target network is copied from the network every this many rounds.
max_grad_norm: null  # Scale each gradient down to at most this norm.
