# Momentum, orthogonalised. For large batches, as a step costs several products of matrices.
_target_: smallwits.optim.Muon
lr: 4e-3
momentum: 0.95
