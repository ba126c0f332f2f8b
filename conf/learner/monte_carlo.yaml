# Self-play. Each position learns how its game ended.
defaults:
  - td
  - _self_

target: result
exploration: 0.5
update_per_error: null  # Results are noisy, so more updates for larger errors would overweight flukes.
