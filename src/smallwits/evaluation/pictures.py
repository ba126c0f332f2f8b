"""Pictures for TensorBoard, drawn with Pillow because Matplotlib would slow every start."""

from PIL import Image, ImageDraw, ImageFont

from smallwits.agents import Agent

CELL, CAPTION = 96, 30
PALE, DEEP = (240, 245, 250), (110, 170, 220)


def opening_picture(agent: Agent) -> Image.Image:
    """The agent's score for each opening move: deeper is higher, and its best is framed."""
    rows, columns = agent.game.move_grid
    state = agent.game.initial(1, "cpu")
    moves = agent.game.legal_moves(state)[0].nonzero()[:, 0]
    scores = agent.scores(state)[0, moves].detach().float()
    depths = ((scores - scores.min()) / (scores.max() - scores.min())).nan_to_num()
    best = agent.best_moves(state)[0]

    picture = Image.new("RGB", (columns * CELL, rows * CELL + CAPTION), "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(18)
    for move, score, depth in zip(moves.tolist(), scores.tolist(), depths.tolist(), strict=True):
        left, top = move % columns * CELL, move // columns * CELL
        fill = tuple(round(a + (b - a) * depth) for a, b in zip(PALE, DEEP, strict=True))
        box = (left + 2, top + 2, left + CELL - 3, top + CELL - 3)
        draw.rectangle(box, fill, outline="black", width=3 if best[move] else 0)
        draw.text((left + CELL / 2, top + CELL / 2), show_score(score), "black", font, anchor="mm")
    caption_at = (picture.width / 2, rows * CELL + CAPTION / 2)
    draw.text(caption_at, f"{agent.score_name} of each opening move", "black", font, anchor="mm")
    return picture


def show_score(score: float) -> str:
    return f"{score:,.0f}" if score.is_integer() else f"{score:.3f}"
