# X joins the top to the bottom, and O the left to the right. There is no swap rule.
_target_: smallwits.games.hex.Hex
size: 3
