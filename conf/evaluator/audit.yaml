# Every position, if that is affordable; else a sample of solved ones; else a match.
_target_: smallwits.evaluation.Auditor
path: null  # Your file of solved positions, to use in their place.
probe_simulations: 64  # A searching agent's, for the curves of a sample or a match.
