# A whole number for each cell, and one for whose turn it is. For model=ntuple.
_target_: smallwits.encodings.Symbols
