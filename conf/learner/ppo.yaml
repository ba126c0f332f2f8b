# Proximal policy optimization. One network gives the policy and the value.
_target_: smallwits.learners.model_free.PPO
opponent: self  # Or random, minimax, or perfect, which is the solver.
seat: both  # Against those: x, o, or both in turn.
opening_moves: 6  # A game starts with up to so many random moves, which teach nothing.
discount: 1.0  # Per decision.
parallel_games: 500  # A round. It learns after each one.
gae_lambda: 0.8
clip: 0.2  # A move's probability gains nothing by changing by more than this share.
passes: 4  # Over each round.
batch_size: 512
entropy_weight: 0.15  # Self-play needs far more than one player does.
value_loss_weight: 0.5
max_grad_norm: 0.5
