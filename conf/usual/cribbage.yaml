# Release 1's name for preset/game/cribbage, for a user's own files.
defaults:
  - override /player@player: pegging
  - override /data@data: pegging_deals
  - override /encoding@encoding: rank_counts
