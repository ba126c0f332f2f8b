"""Draws a played game as SVG. It works from the boards' text, so it needs nothing from the game."""

from html import escape

ACROSS, DOWN, MARGIN = 10, 20, 14
"""In pixels: the width and height of one character, and the margin around a board."""
WIDTH = 720
PAPER, BOARD, INK, CHANGED = "#ffffff", "#f0f3f7", "#333c48", "#ffe28a"
MARKS = {
    "X": '<path d="M-5-5L5 5M5-5L-5 5" stroke="#1f63b5" stroke-width="2.5"/>',
    "O": '<circle r="5.5" fill="none" stroke="#c4442a" stroke-width="2.5"/>',
    ".": '<circle r="1.5" fill="#9aa5b1"/>',
}


def as_svg(caption: str, opening: list[str], boards: list[list[str]]) -> str:
    """Each board is a heading followed by its lines of text. What a move changed is highlighted."""
    width = ACROSS * max(len(line) for board in boards for line in board) + 2 * MARGIN
    height = DOWN * max(map(len, boards)) + MARGIN
    across = min(len(boards), max(1, WIDTH // width))
    size = max(across * width, 16 * ACROSS), DOWN + MARGIN + -(-len(boards) // across) * height
    parts = [f'<rect width="100%" height="100%" fill="{PAPER}"/>', _text(caption, 5, DOWN)]
    for number, (heading, *lines) in enumerate(boards):
        row, column = divmod(number, across)
        parts += [
            f'<g transform="translate({column * width} {DOWN + MARGIN + row * height})">',
            _text(heading, MARGIN / 2, DOWN - 7),
            f'<rect x="4" y="{DOWN}" width="{width - 8}" height="{height - DOWN - 6}" rx="5"'
            f' fill="{BOARD}"/>',
            *_marks(lines, boards[number - 1][1:] if number else opening),
            "</g>",
        ]
    style = f'font-family="sans-serif" font-size="13" fill="{INK}"'
    frame = 'xmlns="http://www.w3.org/2000/svg" width="{}" height="{}"'.format(*size)
    return f"<svg {frame} {style}>{''.join(parts)}</svg>"


def _marks(lines: list[str], before: list[str]) -> list[str]:
    glows, shapes = [], []
    for row, line in enumerate(lines):
        for column, mark in enumerate(line):
            if mark == " ":
                continue
            place = f"translate({MARGIN + ACROSS * (column + 0.5):g} {4 + DOWN * (row + 1.5):g})"
            if row < len(before) and before[row][column : column + 1] != mark:
                glows.append(f'<circle transform="{place}" r="{ACROSS}" fill="{CHANGED}"/>')
            shape = MARKS.get(mark) or f'<text y="4" text-anchor="middle">{escape(mark)}</text>'
            shapes.append(f'<g transform="{place}">{shape}</g>')
    return glows + shapes


def _text(words: str, x: float, y: float) -> str:
    return f'<text x="{x:g}" y="{y:g}">{escape(words)}</text>'
