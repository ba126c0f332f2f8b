# An n-tuple network: a weight for each pattern of a few neighbouring cells.
_target_: smallwits.models.NTupleNetwork
tuples: 100
length: 6  # The cells in each tuple.
