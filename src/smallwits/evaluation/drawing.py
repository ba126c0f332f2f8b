"""Draws boards and bar charts as SVG. A board is drawn from its text, so any game has one."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple

ACROSS, DOWN, MARGIN = 10, 20, 14
"""In pixels: the width and height of one character, and the margin around a board."""
WIDTH = 720
PAPER, BOARD, INK = "#ffffff", "#f0f3f7", "#333c48"
CHANGED, WRONG, RIGHT = "#ffe28a", "#ffbdb3", "#a9e5bd"
"""The colours behind the marks that a move has changed."""
MARKS = {
    "X": '<path d="M-5-5L5 5M5-5L-5 5" stroke="#1f63b5" stroke-width="2.5"/>',
    "O": '<circle r="5.5" fill="none" stroke="#c4442a" stroke-width="2.5"/>',
    ".": '<circle r="1.5" fill="#9aa5b1"/>',
}
CHART_WIDTH, BARS_HEIGHT, LABELLED_BARS = 400, 130, 14
BAR_COLOURS = "#8f2416", "#e0763c", "#f2c969", "#9aa5b1"


class Picture(NamedTuple):
    caption: str
    svg: str


def board(lines: list[str], before: list[str], colour: str = CHANGED) -> str:
    """One board, with the marks that differ from `before` highlighted."""
    width, height = _size([lines])
    return _svg(width, height, _board(lines, before, colour, width, height))


def whole_game(caption: str, opening: list[str], boards: list[list[str]]) -> str:
    """Each board is a heading followed by its lines of text. What a move changed is highlighted."""
    width, height = _size(boards)
    across = min(len(boards), max(1, WIDTH // width))
    parts = [f'<rect width="100%" height="100%" fill="{PAPER}"/>', _text(caption, 5, DOWN)]
    for number, (heading, *lines) in enumerate(boards):
        row, column = divmod(number, across)
        before = boards[number - 1][1:] if number else opening
        parts += [
            f'<g transform="translate({column * width} {2 * DOWN + MARGIN + row * height})">',
            _text(heading, MARGIN / 2, -3),
            *_board(lines, before, CHANGED, width, height - DOWN),
            "</g>",
        ]
    rows = -(-len(boards) // across)
    return _svg(max(across * width, 16 * ACROSS), DOWN + MARGIN + rows * height, parts)


def bar_chart(bars: Mapping[int, Mapping[str, int]], layers: Sequence[str]) -> str:
    """A bar of mistakes for each move number, stacked in `layers`, which a legend names."""
    tallest = max(sum(bar.values()) for bar in bars.values())
    step, floor = CHART_WIDTH / len(bars), BARS_HEIGHT + 2 * DOWN + 5
    parts = [f'<path d="M0 {floor}H{CHART_WIDTH}" stroke="{INK}"/>']
    for place, (layer, colour) in enumerate(zip(layers, BAR_COLOURS, strict=False)):
        parts += [_box(100 * place, 3, 11, 11, colour), _text(layer, 100 * place + 15, 13)]
    for place, (number, bar) in enumerate(bars.items()):
        top, middle = float(floor), (place + 0.5) * step
        for layer, colour in zip(layers, BAR_COLOURS, strict=False):
            top -= (height := BARS_HEIGHT * bar.get(layer, 0) / tallest)
            parts.append(_box(middle - 0.4 * step, top, 0.8 * step, height, colour))
        if (total := sum(bar.values())) == tallest or (total and len(bars) <= LABELLED_BARS):
            parts.append(_text(_short(total), middle, top - 4, "middle"))
        if number % -(-len(bars) // LABELLED_BARS) == 0:
            parts.append(_text(str(number), middle, floor + 15, "middle"))
    parts.append(_text("move of the game", CHART_WIDTH / 2, floor + 33, "middle"))
    return _svg(CHART_WIDTH, floor + 2 * DOWN, parts)


def side_by_side(chart: str, pictures: Iterable[Picture]) -> str:
    """HTML for a notebook: a chart, and then captioned boards."""
    boards = "".join(f"<div>{it.svg}<br>{escape(it.caption)}</div>" for it in pictures)
    style = f"display:flex;flex-wrap:wrap;gap:12px;align-items:center;background:{PAPER}"
    return f'<div style="{style};color:{INK}">{chart}<div style="display:flex">{boards}</div></div>'


def _size(boards: list[list[str]]) -> tuple[int, int]:
    columns = max((len(line) for lines in boards for line in lines), default=0)
    return ACROSS * columns + 2 * MARGIN, DOWN * max(map(len, boards)) + MARGIN


def _board(lines: list[str], before: list[str], colour: str, width: int, height: int) -> list[str]:
    glows, shapes = [], []
    for row, line in enumerate(lines):
        for column, mark in enumerate(line):
            if mark == " ":
                continue
            x, y = MARGIN + ACROSS * (column + 0.5), MARGIN / 2 + DOWN * (row + 0.5)
            if row < len(before) and before[row][column : column + 1] != mark:
                glows.append(f'<circle cx="{x:g}" cy="{y:g}" r="{ACROSS + 1}" fill="{colour}"/>')
            shape = MARKS.get(mark) or _text(mark, 0, 4, "middle")
            shapes.append(f'<g transform="translate({x:g} {y:g})">{shape}</g>')
    tray = f'<rect x="4" y="2" width="{width - 8}" height="{height - 4}" rx="5" fill="{BOARD}"/>'
    return [tray, *glows, *shapes]


def _svg(width: int, height: int, parts: list[str]) -> str:
    frame = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    style = f'font-family="sans-serif" font-size="13" fill="{INK}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame} {style}>{"".join(parts)}</svg>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return (
        f'<rect x="{x:.4g}" y="{y:.4g}" width="{width:.4g}" height="{height:.4g}" fill="{colour}"/>'
    )


def _text(words: str, x: float, y: float, anchor: str = "start") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(words)}</text>'


def _short(count: int) -> str:
    """A count in at most four characters, so that it fits above its bar."""
    if count < 10_000:
        return str(count)
    return f"{count / 1e3:.0f}k" if count < 999_500 else f"{count / 1e6:.2g}M"
