# The game's picks that a model may overrule. Those in its own file overrule the model's.
defaults:
  - override /player@player: pegging
  - override /data@data: pegging_deals
  - override /encoding@encoding: rank_counts
