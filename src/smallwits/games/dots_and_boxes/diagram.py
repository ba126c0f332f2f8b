"""Draws dots and boxes in the browser.

A closed box takes the colour of the player who closed it.
"""

import torch

from smallwits.core.diagram import TAKEN, Diagram, Place
from smallwits.core.game import State
from smallwits.games.dots_and_boxes.rules import DotsAndBoxes, box_sides, line_grid

DOT = 0.4
"""The width of a dot, where a dot and a box together are 1 wide.

Lines are as thick as a dot, so that they are easy to tap.
"""


class DotsDiagram(Diagram):
    aim = "Close a box to take it and move again. Most boxes wins."
    rules = (
        "Take turns to draw a line between two neighbouring dots. Whoever draws a box's fourth side"
        " takes it, and must then draw another line."
    )
    extra_turn, counted = "You closed a box, so move again.", ("box", "Boxes")

    def __init__(self, game: DotsAndBoxes) -> None:
        self.game, self.sides = game, box_sides(game.rows, game.columns).flatten(1)
        lines, boxes, dots = dict[int, Place](), list[Place](), list[Place]()
        for y, row in enumerate(line_grid(game.rows, game.columns).tolist()):
            for x, line in enumerate(row):
                left, top = (at // 2 + at % 2 * DOT for at in (x, y))
                width, height = (1 - DOT if at % 2 else DOT for at in (x, y))
                area, where = (left, top, width, height), f"row {y // 2 + 1}, column {x // 2 + 1}"
                if line >= 0:
                    way = "down" if y % 2 else "across"
                    lines[line] = Place(f"line {way}", *area, f"{way} from {where}")
                elif x % 2:
                    boxes.append(Place("box", *area, f"the box in {where}"))
                else:
                    dots.append(Place("dot", *area))
        self.places = [*(lines[line] for line in sorted(lines)), *boxes, *dots]

    def frames(self, states: State) -> list[str]:
        drawn = ~self.game.legal_moves(states)
        taken = torch.cat([drawn, drawn[:, self.sides].all(1)], dim=1)
        return ["".join(TAKEN if it else "." for it in row) for row in taken.tolist()]

    def presses(self, move: int, player: int) -> list[int]:
        return [move]
