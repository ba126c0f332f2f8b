defaults:
  - common
  - _self_

what: null  # cribbage_books, connect4_positions, connect4_pretrained or connect4_proved.
agent: null  # For connect4_pretrained and connect4_proved: the run to take the network from.
out: null  # The folder to write to. null: replace the shipped file.

hydra:
  run:
    dir: .
  help:
    header: "Make a file that ships with smallwits again: what=cribbage_books"
