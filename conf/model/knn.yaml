# k nearest neighbours: predicts the labels of the closest rows in the data set.
_target_: smallwits.models.NearestNeighbours
k: 1
