# One box of beads per board, as in github.com/code-jugglers/brain-games-rust.
_target_: smallwits.models.Matchboxes
beads: 10  # Initial beads per legal move. A list, as in [4,3,2,1], is for the game's moves 1 and 2, 3 and 4, and so on.
symmetry: false  # true: symmetric boards share a box, and symmetric moves share their beads.
