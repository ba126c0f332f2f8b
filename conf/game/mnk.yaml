# Whoever first has k in a row, column or diagonal wins.
_target_: smallwits.games.mnk.MNK
rows: 3
columns: 3
k: 3
misere: false  # true: whoever first has k in a line loses.
