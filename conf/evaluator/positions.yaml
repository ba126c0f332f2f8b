# Mistakes in a set of solved positions, for a game too large to audit whole.
_target_: smallwits.evaluation.PositionAuditor
path: null  # Your file. null: the set that ships for the game; if none does, as evaluator=audit.
probe_simulations: 64  # An agent that searches uses only this many in the audits during training.
