"""Cribbage's encodings, data sets, trained agents and evaluator."""
