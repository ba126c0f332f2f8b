# Three boards: X's cells, O's, and the empty ones.
_target_: smallwits.encodings.Planes
mover_view: true  # Show the player to move as X.
symmetry: true  # Show a position's rotations and reflections as one and the same input.
