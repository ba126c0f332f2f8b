# Poker with six cards, a public one, and two rounds of betting.
defaults: [hidden]
_target_: smallwits.games.leduc.Leduc
