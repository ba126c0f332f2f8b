_target_: smallwits.games.tictactoe.TicTacToe
