# One number per square: +1, -1 or 0.
_target_: smallwits.encodings.Signed
mover_view: true  # Show the player to move as X.
symmetry: true  # Show a position's rotations and reflections as one and the same input.
