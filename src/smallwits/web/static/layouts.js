// How each board game is drawn: one button per move.

import { element } from "./dom.js";

const range = (length, first = 0) => Array.from({ length }, (_, index) => first + index);
const thoughtParts = (thought) => [thought.score, element("small", {}, thought.verdict)];

export const TICTACTOE = {
  game: "tictactoe",
  moves: range(9),
  kind: "square",
  arrows: { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -3, ArrowDown: 3 },
  place: (square) => `row ${Math.floor(square / 3) + 1}, column ${(square % 3) + 1}`,
  /** Returns what it drew, in words. */
  draw(button, square, cells, thought) {
    button.replaceChildren(...(thought ? thoughtParts(thought) : [cells[square]]));
    button.dataset.mark = cells[square];
    return cells[square] || "empty";
  },
};

export const CONNECT4 = {
  game: "connect4",
  moves: range(7, 1),
  kind: "column",
  /** Too large to audit whole, and an answer takes a moment. */
  large: true,
  arrows: { ArrowLeft: -1, ArrowRight: 1 },
  place: (column) => `column ${column}`,
  draw(button, column, cells, thought) {
    const marks = range(6).map((row) => cells[7 * row + column - 1]);
    button.replaceChildren(
      ...marks.map((mark) => element("span", { class: "disc", "data-mark": mark }, mark)),
      element("span", { class: "thought" }, ...(thought ? thoughtParts(thought) : [String(column)])),
    );
    const stack = marks.filter(Boolean).reverse();
    return stack.length ? `from the bottom ${stack.join(" ")}` : "empty";
  },
};
