# Positions, labelled with every move that keeps their win/draw/loss value.
_target_: smallwits.data.MoveLabels
path: null  # Your file. null: every position, labelled by the solver.
