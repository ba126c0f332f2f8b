# One box of beads per board, as in github.com/code-jugglers/brain-games-rust.
_target_: smallwits.models.Matchboxes
beads: 10  # Per empty square; or one number per move, as in [4,3,2,1].
symmetry: false  # true: symmetric boards share a box, and symmetric moves a colour.
