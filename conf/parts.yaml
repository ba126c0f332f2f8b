# The config groups of the commands other than train. Those read only `game`, and `encoding` for an
# ONNX file. The other groups are listed because a user's game file may override them.
defaults:
  - player: null
  - data: null
  - evaluator: null
  - scheduler: null
  - optimizer: null
  - encoding: null
  - learner: null
  - model: null
  - game: null
