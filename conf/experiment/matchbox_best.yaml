# @package _global_
# Boxes that only ever lose beads, so that no early favourite starves the rest, against an opponent
# who tries everything. Each move that can lose runs out, and even a drawn bead becomes safe.
defaults:
  - override /model: matchbox

model:
  beads: 100
  symmetry: true
learner:
  win: 0
  tie: 0
  loss: -1
  clear_others: true
  opponent: random
games: 6000000
audit_every: 200000
