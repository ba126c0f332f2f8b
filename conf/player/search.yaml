# Tree search, guided by the network.
_target_: smallwits.agents.SearchAgent
simulations: 600  # 0: the network alone.
c_puct: 1.5  # The prior's weight in the PUCT score.
fpu_reduction: 0.1  # First-play urgency: an untried move is worth its position's value less this.
root_floor: 0.25  # Each move at the root gets at least root_floor * sqrt(total visits) visits.
trusted_visit_ratio: 3.0  # A move may be played only if it has at least 1/3 as many visits as the most visited.
visit_bonus: 0.1  # The move played has the highest value + visit_bonus * its share of the visits.
