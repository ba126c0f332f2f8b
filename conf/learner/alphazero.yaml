# Self-play with search. The network learns the search's moves and values.
_target_: smallwits.learners.alphazero.AlphaZero
simulations: 32  # Per move of self-play.
opening_moves: 16  # A game starts with up to this many random moves.
td_lambda: 0.9  # The value target: 0 is the position's search value, and 1 the game's result.
parallel_games: 1000  # Games played at once, as one round. The network is updated after each round.
replay_size: 1500000  # The most positions kept.
replay_ratio: 6  # How often a position is learned from, on average.
batch_size: 512

# The policy target is softmax(prior_power * log prior + value_scale * the move's value).
prior_power: 0.5  # At 1, the policy would sharpen with every round and grow overconfident.
value_scale: 5.0
trace_cutoff: 0.25  # A value target ignores the game after a move that is this much worse than the best.
replayed_share: 0.4  # Replay only the newest positions, this share of all. Older ones are weaker.
averaged_share: 0.05  # The agent's weights are a running mean over this share of the updates so far.
value_loss_weight: 2.0  # The policy's loss has weight 1.
mixed_precision: false  # true: it learns in bfloat16, which is quick only with AMX or a recent GPU.
max_grad_norm: null  # Scale each gradient down to at most this norm.
