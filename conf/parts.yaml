# The groups, for the commands that do not train. They read only `game`, and `encoding` for an
# ONNX file. The others are listed because a user's game file may override them.
defaults:
  - player: null
  - data: null
  - evaluator: null
  - optimizer: null
  - encoding: null
  - learner: null
  - model: null
  - game: null
