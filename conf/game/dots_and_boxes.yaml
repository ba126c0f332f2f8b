# Whoever closes a box takes it, and moves again.
_target_: smallwits.games.dots_and_boxes.DotsAndBoxes
rows: 2  # In boxes.
columns: 2
