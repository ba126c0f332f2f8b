# Connect Four: stones, the winnable lines through each empty cell, and each column's next cells.
_target_: smallwits.games.connect4.Columns
mover_view: true
symmetry: false
