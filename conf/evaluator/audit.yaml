# Compares the agent with perfect play in every position, or if that is too slow in a sample.
# With no solved positions, it plays a match.
_target_: smallwits.evaluation.Auditor
