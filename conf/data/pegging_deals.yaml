# Cribbage: four random cards, and their pegging points less Greedy's in one deal.
_target_: smallwits.cribbage.learning.pegging_deals.PeggingDeals
rows: 1000000
