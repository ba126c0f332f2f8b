# Roll a die as often as you dare, or hold. A 1 loses the turn's total.
defaults: [chance]
_target_: smallwits.games.pig.Pig
target: 100  # Reaching this score wins at once.
