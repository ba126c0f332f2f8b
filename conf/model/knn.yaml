# Answers as the k nearest rows of the data do.
_target_: smallwits.models.NearestNeighbours
k: 1
