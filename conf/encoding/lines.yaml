# One-hot, plus still-winnable lines, threats and forks. It generalizes far better than one-hot.
_target_: smallwits.encodings.Lines
mover_view: true
symmetry: false
