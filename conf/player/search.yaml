# Tree search, guided by the network.
_target_: smallwits.agents.SearchAgent
simulations: 600  # 0: the network alone.
c_puct: 1.5  # The prior's weight in the PUCT score.
fpu_reduction: 0.1  # First-play urgency: an untried move is worth its position's value less this.
root_floor: 0.25  # At the root, each move gets at least this times the square root of all visits.
trusted_visit_ratio: 3.0  # A move may be played only if it has at least 1/3 as many visits as the most visited.
visit_bonus: 0.1  # Among those it plays the best value, after adding this times the move's share of the visits.
