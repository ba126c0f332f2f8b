# The plain policy gradient, with a learned baseline. One step a round.
_target_: smallwits.learners.model_free.Reinforce
opponent: self  # Or random, minimax, or perfect, which is the solver.
seat: both  # Against those: x, o, or both in turn.
opening_moves: 6  # A game starts with up to so many random moves, which teach nothing.
discount: 1.0  # Per decision.
parallel_games: 200  # A round. It learns after each one.
entropy_weight: 0.15  # Self-play needs far more than one player does.
value_loss_weight: 0.5
max_grad_norm: 0.5
