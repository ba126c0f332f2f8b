# Any game of OpenSpiel's that two play in turns, with no chance and nothing hidden.
defaults:
  - override /encoding@_global_.encoding: signed  # Its observations may hold counts.

_target_: smallwits.games.openspiel.OpenSpielGame
name: nim  # As OpenSpiel writes it: game.name="clobber(rows=3,columns=4)".
