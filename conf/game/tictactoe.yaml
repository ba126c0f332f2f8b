_target_: smallwits.games.TicTacToe
