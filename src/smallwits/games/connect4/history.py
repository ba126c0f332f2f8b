"""Reconstructs moves that lead to a Connect Four board, for OpenSpiel agents, which need them."""

from smallwits.games.connect4.rules import ConnectFour
from smallwits.outside.faults import AnswerError
from smallwits.outside.function import Position


def line_to(game: ConnectFour, position: Position) -> list[int]:
    """Finds an order of moves by depth-first search.

    An unfinished board has no four in a row, so no earlier position has one either. The only
    constraints are gravity and that the players alternate.
    """
    columns = [[cell for cell in column if cell] for column in position.board[::-1].T.tolist()]
    full, tried = tuple(map(len, columns)), set()

    def rest(heights: tuple[int, ...], player: int) -> list[int] | None:
        if heights == full:
            return []
        for move, (column, height) in enumerate(zip(columns, heights, strict=True)):
            after = (*heights[:move], height + 1, *heights[move + 1 :])
            if column[height : height + 1] == [player] and after not in tried:
                tried.add(after)
                if (line := rest(after, -player)) is not None:
                    return [move, *line]
        return None

    if (line := rest((0,) * game.columns, 1)) is None:
        raise AnswerError(
            "needs the moves so far, but no legal game reaches this board",
            "give a position that play can reach",
        )
    return line
