"""The files that ship ready-made. `rebuild` makes each of them again."""

from pathlib import Path

FOLDER = Path(__file__).parent
CONNECT4_POSITIONS = FOLDER / "connect4_positions.txt"
CONNECT4_PRETRAINED = FOLDER / "connect4_pretrained"


def cribbage_book(opponent: str) -> Path:
    return FOLDER / f"cribbage_{opponent}.npz"
