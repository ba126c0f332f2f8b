# A whole number for each cell, and whose turn it is: for model=ntuple.
_target_: smallwits.encodings.Symbols
