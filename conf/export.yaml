defaults:
  - common
  - parts
  - _self_
  - override game: tictactoe

agent: null  # A run folder. null: no agent, but the solver's labels.
path: null  # null: agent.onnx, or for labels moves.txt.

hydra:
  run:
    dir: .
  help:
    header: "Write an agent: agent=RUN path=FILE.onnx or FILE.html. With no agent, every position and its best moves."
