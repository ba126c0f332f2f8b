"""Stream numbers for `derive_seed`.

They differ from the learner's, so that cribbage's data sets and evaluator get independent random
numbers.
"""

DEALERS, CARDS = 100, 101
PROBE, VERDICT = 200, 201
