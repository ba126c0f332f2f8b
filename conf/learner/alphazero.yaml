# Self-play with search. The network learns the search's moves and values.
_target_: smallwits.learners.alphazero.AlphaZero
simulations: 32  # Per move of self-play.
opening_moves: 16  # A game starts with up to so many random moves.
td_lambda: 0.9  # A value target's weight on what came later. 0: its own search; 1: the result.
parallel_games: 1000  # A round. The network learns after each one.
replay_size: 1500000  # The most positions kept.
replay_ratio: 6  # How often a position is learned from, on average.
batch_size: 512

# The policy target is softmax(prior_power * log prior + value_scale * the move's value).
prior_power: 0.5  # At 1, repeated steps would make it overconfident.
value_scale: 5.0
trace_cutoff: 0.25  # After a move so much worse than the best, the rest of the game is not counted.
replayed_share: 0.4  # Of all positions so far, the latest are kept: early ones had a weak network.
averaged_share: 0.05  # The agent's weights are a running mean over this share of the updates so far.
value_loss_weight: 2.0  # Beside the policy's 1.
mixed_precision: false  # true: it learns in bfloat16, which is quick only with AMX or a recent GPU.
