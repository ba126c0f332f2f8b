# Bid on two hidden dice, or call the last bid a lie.
defaults: [hidden]
_target_: smallwits.games.liars_dice.LiarsDice
sides: 6
