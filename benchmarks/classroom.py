"""Writes a class of tic-tac-toe bots, one in six of them faulty, for the league's benchmark."""

from itertools import cycle, islice
from pathlib import Path
from textwrap import dedent

RULES = """
    import random
    from functools import cache

    LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
    ORDER = random.Random({number}).sample(range(9), 9)

    def after(board, move):
        "The next player's view: the mover's marks are +1."
        return tuple(-1 if cell == move else -mark for cell, mark in enumerate(board))

    def value(board, depth):
        if any(board[a] == board[b] == board[c] == -1 for a, b, c in LINES):
            return -1
        moves = [move for move in range(9) if depth and not board[move]]
        return max((-value(after(board, move), depth - 1) for move in moves), default=0)

    def best(position, depth):
        board = tuple((position.board * position.player).flatten().tolist())
        moves = sorted(position.legal_moves, key=ORDER.index)
        values = [-value(after(board, move), depth - 1) for move in moves]
        return [move for move, found in zip(moves, values) if found == max(values)]
"""
WORKING = {
    "habit": "def move(p): return min(p.legal_moves, key=ORDER.index)",
    "greedy": "def move(p): return best(p, 1)[0]",
    "blocker": "def move(p): return best(p, 2)[0]",
    "dice": "def move(p): return random.choice(best(p, 2))",
    "mixer": "def move(p): return dict.fromkeys(moves := best(p, 2), 1 / len(moves))",
    "thinker": "def move(p): return best(p, 3)[0]",
}
PERFECT = "value = cache(value)\ndef move(p): return best(p, len(p.legal_moves))[0]"
FAULTY = {
    "raises": "def move(p): return best(p, 2)[0] if len(p.legal_moves) != 3 else 1 / 0",
    "hangs": "def move(p):\n    while p.legal_moves == [0, 1, 2, 3, 4, 5, 6, 7]: pass\n"
    "    return best(p, 2)[0]",
    "exits": "import os\n"
    "def move(p): return best(p, 2)[0] if p.legal_moves != [8] else os._exit(1)",
    "typo": "def move(p) return 0",
    "illegal": "def move(p): return 4 if p.player > 0 else best(p, 2)[0]",
}


def write_class(folder: Path, size: int, is_simple: bool = False) -> None:
    """Of each thirty bots five are faulty, three are perfect, and four draw random numbers.

    A simple class has only bots that work, look at most two moves ahead, and repeat themselves.
    """
    kinds = [it for it in WORKING.items() if not (is_simple and it[0] in ("dice", "thinker"))]
    if not is_simple:
        kinds = [*FAULTY.items(), *[("perfect", PERFECT)] * 3, *islice(cycle(kinds), 22)]
    folder.mkdir(parents=True)
    for number, (kind, code) in zip(range(size), cycle(kinds)):
        text = f"{dedent(RULES).format(number=number)}\n{code}\n"
        (folder / f"{kind}_{number}.py").write_text(text, encoding="utf-8")
