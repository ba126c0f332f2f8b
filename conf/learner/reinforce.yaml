# The plain policy gradient, with a learned baseline. One gradient step per round of games.
_target_: smallwits.learners.model_free.Reinforce
opponent: self  # Or random, minimax, or perfect, which is the solver.
seat: both  # The learner's side, unless opponent=self: x, o, or both in turn.
opening_moves: 6  # A game starts with up to this many random moves, not learned from. None if anything is hidden.
discount: 1.0  # Per decision.
parallel_games: 200  # The games in a round. The agent is updated after each round.
entropy_weight: 0.15  # Self-play needs far more exploration than a one-player task does.
value_loss_weight: 0.5
max_grad_norm: 0.5
