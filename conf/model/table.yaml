# A value for each move of each position met.
_target_: smallwits.models.Table
