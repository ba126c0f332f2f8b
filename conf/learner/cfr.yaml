# Counterfactual regret minimization over the whole game. An epoch is one iteration.
_target_: smallwits.learners.cfr.CFR
variant: discounted  # Or cfr, the original, or plus, for CFR+.
