# Poker with three cards and one bet.
defaults: [hidden]
_target_: smallwits.games.kuhn.Kuhn
