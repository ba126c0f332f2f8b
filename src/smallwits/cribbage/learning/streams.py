"""Numbers that `derive_seed` mixes into a run's seed, one for each use of randomness.

They differ from the learner's, so that cribbage's data sets and evaluator get independent random
numbers.
"""

DEALERS, CARDS = 100, 101
PROBE, VERDICT = 200, 201
