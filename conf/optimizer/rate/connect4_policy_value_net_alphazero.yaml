lr: 2e-3
