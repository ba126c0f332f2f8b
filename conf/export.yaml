defaults:
  - common
  - parts
  - _self_
  - override game: tictactoe

agent: null  # A run folder. null: write every position with the solver's best moves instead.
path: null  # null: agent.onnx, or for labels moves.txt.

hydra:
  run:
    dir: .
  help:
    header: "Write an agent: agent=RUN path=FILE.onnx or FILE.html. With no agent, every position and its best moves."
