# Cribbage: four random cards, with the points that they pegged in one deal, less Greedy's points.
_target_: smallwits.cribbage.learning.pegging_deals.PeggingDeals
rows: 1000000
