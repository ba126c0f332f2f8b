lr: 3e-3
