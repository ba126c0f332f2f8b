# Self-play. Each position's value is trained towards its game's result.
defaults:
  - online_td
  - _self_

target: result
exploration: 0.5
update_per_error: null  # Results are noisy, so more updates for larger errors would overweight flukes.
