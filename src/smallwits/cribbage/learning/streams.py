"""The random streams of cribbage's data sets and evaluator, clear of the learner's own."""

DEALERS, CARDS = 100, 101
PROBE, VERDICT = 200, 201
