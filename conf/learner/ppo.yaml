# Proximal policy optimization. One network gives the policy and the value.
_target_: smallwits.learners.model_free.PPO
opponent: self  # Or random, minimax, or perfect, which is the solver.
seat: both  # The learner's side, unless opponent=self: x, o, or both in turn.
opening_moves: 6  # A game starts with up to this many random moves, not learned from. None if anything is hidden.
discount: 1.0  # Per decision.
parallel_games: 500  # The games in a round. The agent is updated after each round.
gae_lambda: 0.8
clip: 0.2  # The probability ratio is clipped to [1 - clip, 1 + clip].
passes: 4  # Epochs over the moves of each round of games.
batch_size: 512
entropy_weight: 0.15  # Self-play needs far more exploration than a one-player task does.
value_loss_weight: 0.5
max_grad_norm: 0.5
