# How a classifier's predictions become a move.
_target_: smallwits.agents.ClassifierAgent
move_rule: highest_score  # Or lowest (the first move predicted to be good), or win_then_lowest.
