# Mistakes in a set of solved positions, whatever the size of the game.
_target_: smallwits.evaluation.PositionAuditor
path: null  # Your file. null: the set that ships for the game, or a sample of its table.
probe_simulations: 64  # A searching agent's, for the curves.
