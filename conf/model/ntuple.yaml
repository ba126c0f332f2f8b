# An n-tuple network: a weight for each pattern of a few neighbouring cells.
# It brings encoding=symbols (in Connect Four, threats) and optimizer=adagrad.
_target_: smallwits.models.NTupleNetwork
tuples: 100
length: 6  # Cells in each.
