# Poker with three cards and one bet.
_target_: smallwits.games.kuhn.Kuhn
