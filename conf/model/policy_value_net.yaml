# A residual dense network. Its outputs are a prior for each move and the position's value.
_target_: smallwits.models.ResidualMLP
width: 256
blocks: 2
gated: false  # true: each block multiplies pairs of units, and has half as many weights again.
