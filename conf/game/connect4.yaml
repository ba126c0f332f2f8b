defaults:
  - override /evaluator@_global_.evaluator: positions
  - override /encoding@_global_.encoding: columns

_target_: smallwits.games.connect4.ConnectFour
columns: 7
rows: 6
