lr: 1e-3
