# @package _global_
# Beads are only ever removed, so an early lucky move cannot crowd out the others. The opponent is
# random, so every reply occurs. In the end no box holds a bead for a move that can lose.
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
