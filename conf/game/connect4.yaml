_target_: smallwits.games.connect4.ConnectFour
columns: 7
rows: 6
