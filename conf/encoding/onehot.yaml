# Two numbers per square: 1,0 or 0,1 or 0,0.
_target_: smallwits.encodings.OneHot
mover_view: true  # Show the player to move as X.
symmetry: true  # Show a position's rotations and reflections as one and the same input.
