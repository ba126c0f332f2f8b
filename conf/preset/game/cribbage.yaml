# The picks that a model may overrule. Those in conf/game/cribbage.yaml overrule the model's.
defaults:
  - override /player@player: pegging
  - override /data@data: pegging_deals
  - override /encoding@encoding: rank_counts
