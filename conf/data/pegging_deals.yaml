# Cribbage: random four-card hands, labelled with the points pegged minus the greedy opponent's.
_target_: smallwits.cribbage.learning.pegging_deals.PeggingDeals
rows: 1000000
