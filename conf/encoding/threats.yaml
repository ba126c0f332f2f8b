# Connect Four: encoding=symbols, plus which empty cells can be played or would complete a line.
_target_: smallwits.games.connect4.Threats
