"""Data sets, their folds, and the files of labelled positions."""
