defaults:
  - common
  - parts
  - _self_
  - override game: tictactoe

path: moves.txt

hydra:
  run:
    dir: .
  help:
    header: "Write every position and its best moves, in the layout that data.path reads: path=FILE"
