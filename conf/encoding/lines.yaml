# One-hot, plus open lines, threats and forks. It carries over to unseen boards far better.
_target_: smallwits.encodings.Lines
mover_view: true
symmetry: false
