"""Data sets for supervised learning, cross-validation folds, and files of labelled positions."""

from smallwits.data.data_set import DataSet
from smallwits.data.move_labels import MoveLabels

__all__ = ["DataSet", "MoveLabels"]
