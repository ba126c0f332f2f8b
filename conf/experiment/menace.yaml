# @package _global_
# Donald Michie's machine of 1963. It always moves first, so its boxes for O are never trained.
defaults:
  - override /model: matchbox

model:
  beads: [4, 3, 2, 1]
  symmetry: true
learner:
  win: 3
  tie: 1
  loss: -1
  when_empty: resign
  opponent: random
  seat: x
games: 10000
audit_every: 200
