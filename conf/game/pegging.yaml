# Cribbage's play alone, with hands dealt at random.
defaults: [hidden]
_target_: smallwits.games.pegging.Pegging
cards: 4
