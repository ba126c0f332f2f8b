# Any game of OpenSpiel's that two play in turns, with no chance and nothing hidden.
_target_: smallwits.games.openspiel.OpenSpielGame
name: nim  # As OpenSpiel writes it: game.name="clobber(rows=3,columns=4)".
