# For the commands that do not train. A game may pick options in these groups, so they must exist.
defaults:
  - player: null
  - data: null
  - evaluator: null
  - optimizer: null
  - encoding: null
  - learner: null
  - preset/game@_global_: null
  - usual@_global_: null
  - model: null
  - game: null
