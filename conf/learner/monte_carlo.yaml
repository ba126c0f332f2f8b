# Self-play. Each position learns how its game ended.
defaults:
  - td
  - _self_

target: result
exploration: 0.5
update_per_error: null  # A result is noisy, so learning by error would favour the surprises.
