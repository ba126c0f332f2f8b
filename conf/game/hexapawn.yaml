# Three pawns each on a 3x3 board: Martin Gardner's game for matchboxes.
_target_: smallwits.games.hexapawn.Hexapawn
