# Hex on 3x3 cells, but neither player sees the other's marks.
defaults: [hidden]
_target_: smallwits.games.dark_hex.DarkHex
