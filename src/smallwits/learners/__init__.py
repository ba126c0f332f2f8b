"""The ways an agent is taught, and the data sets that it is taught from."""

from smallwits.learners.alphazero import AlphaZero
from smallwits.learners.beads import Beads
from smallwits.learners.data import DataSet
from smallwits.learners.learner import Learner
from smallwits.learners.move_labels import MoveLabels
from smallwits.learners.pegging_deals import PeggingDeals
from smallwits.learners.searched_cards import SearchedCards
from smallwits.learners.self_play import TDLearner
from smallwits.learners.supervised import Supervised

__all__ = [
    "AlphaZero",
    "Beads",
    "DataSet",
    "Learner",
    "MoveLabels",
    "PeggingDeals",
    "SearchedCards",
    "TDLearner",
    "Supervised",
]
