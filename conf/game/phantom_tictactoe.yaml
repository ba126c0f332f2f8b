# Tic-tac-toe, but neither player sees the other's marks.
defaults: [hidden]
_target_: smallwits.games.phantom_tictactoe.PhantomTicTacToe
