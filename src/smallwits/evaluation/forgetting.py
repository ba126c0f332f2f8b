"""Follows an agent's mistakes from one audit of a run to the next."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont

from smallwits.core.game import State
from smallwits.core.metrics import Metrics
from smallwits.evaluation.audit_result import Audit
from smallwits.solvers.index import ABSENT, Index

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 400, 216, 64, 56, 30, 26
"""In pixels: the heat map, and the margins around it."""
LABELLED_ROWS = 14
NONE, MOST = np.array([255, 255, 255]), np.array([160, 36, 22])


class MistakeHistory:
    def __init__(self) -> None:
        self.mistaken: State | None = None
        """The positions in which the agent was wrong at the latest audit."""
        self.by_move: list[list[int]] = []
        """For each audit so far, the mistakes at moves 1, 2 and so on."""

    def add(self, result: Audit) -> Metrics:
        """Counts the mistakes that have gone, and that have come, since the audit before."""
        before, self.mistaken = self.mistaken, None
        if not result.whole:
            return {}
        batches = [*result.mistake_batches()]
        self.mistaken = now = torch.cat([batch.states for batch in batches])
        counts = Counter(torch.cat([batch.move_numbers for batch in batches]).tolist())
        self.by_move.append([counts[number] for number in range(1, max(counts, default=0) + 1)])
        if before is None:
            return {}
        still_wrong = int((Index(before).find(now) != ABSENT).sum())
        return {
            "audit/fixed": len(before) - still_wrong,
            "audit/newly_wrong": len(now) - still_wrong,
        }

    def picture(self) -> Image.Image:
        """A heat map: a row for each move number, and a column for each audit.

        It uses Pillow, since importing Matplotlib would slow the start of every run.
        """
        rows = max(1, *map(len, self.by_move))
        counts = np.array([audit + [0] * (rows - len(audit)) for audit in self.by_move]).T
        # The scale is logarithmic, or the untrained agent's mistakes would hide all later ones.
        shades = np.log1p(counts) / np.log1p(max(1, counts.max()))
        cells = Image.fromarray((NONE + shades[..., None] * (MOST - NONE)).astype(np.uint8))
        picture = Image.new("RGB", (LEFT + WIDTH + RIGHT, TOP + HEIGHT + BOTTOM), "white")
        picture.paste(cells.resize((WIDTH, HEIGHT), Image.Resampling.NEAREST), (LEFT, TOP))
        draw, font = ImageDraw.Draw(picture), ImageFont.load_default(13)
        draw.rectangle((LEFT - 1, TOP - 1, LEFT + WIDTH, TOP + HEIGHT), outline="grey")

        def write(text: str, x: float, y: float, anchor: str) -> None:
            draw.text((x, y), text, "black", font, anchor=anchor)

        write(f"Mistakes: white is none, and the darkest {counts.max():,}", LEFT, TOP / 2, "lm")
        write("now", LEFT + WIDTH + 6, TOP / 2, "lm")
        write("first audit", LEFT, TOP + HEIGHT + BOTTOM / 2, "lm")
        write(f"audit {len(self.by_move):,}", LEFT + WIDTH, TOP + HEIGHT + BOTTOM / 2, "rm")
        for row in range(0, rows, -(-rows // LABELLED_ROWS)):
            middle = TOP + (row + 0.5) * HEIGHT / rows
            write(f"move {row + 1}", LEFT - 6, middle, "rm")
            write(f"{counts[row, -1]:,}", LEFT + WIDTH + 6, middle, "lm")
        return picture

    def state_dict(self) -> dict[str, Any]:
        return {"mistaken": self.mistaken, "by_move": self.by_move}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.mistaken, self.by_move = state.get("mistaken"), state.get("by_move", [])
