# A Q-table: a value for each move of each position seen in training.
_target_: smallwits.models.Table
