# Any two-player OpenSpiel game that is played in turns, and is zero-sum.
_target_: smallwits.games.openspiel.OpenSpielGame
name: nim  # As OpenSpiel writes it: game.name="clobber(rows=3,columns=4)".
