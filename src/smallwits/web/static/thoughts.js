// What stands beside a board: the agent's rating of each legal move, the moves played, and the score.

import { marksAt, moveName, scoreName } from "./diagram.js";
import { element, row } from "./dom.js";
import { other } from "./setup.js";

export function drawThoughts(table, view, options) {
  table.hidden = !options.length;
  const headings = ["Move", `Its ${scoreName(view)}`, "Perfect play"].map((text) => element("th", { scope: "col" }, text));
  const rows = options.map(({ move, score, outlook, best }) => {
    const line = row(moveName(view.layout, view.to_move, move), score, outlook);
    line.classList.toggle("best", best);
    return line;
  });
  table.replaceChildren(
    element("caption", { class: "quiet" }, `What it would think in your place. Bold marks ${view.best_name}. On the board, the lower line is perfect play's.`),
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
  );
}

/**
 * Lists the moves of `view`. `seat` is the person's seat. If they are given, the move at `ply` is
 * highlighted, and each move has its word from `notes`.
 */
export function drawMoves(list, { view: { layout, moves, movers }, seat, ply, notes = [] }) {
  const items = moves.map((move, at) => {
    const text = `${movers[at] === seat ? "You" : "It"}: ${moveName(layout, movers[at], move)}`;
    return element("li", { "data-mark": movers[at], "aria-current": at + 1 === ply }, text, ...(notes[at] ? [" ", element("em", {}, notes[at])] : []));
  });
  list.replaceChildren(...items);
}

/** The score after `ply` moves, in a game that keeps one. */
export function drawScore(node, { view, ply, seat }) {
  node.hidden = !view.layout.counted;
  if (node.hidden) return;
  const [shape, heading] = view.layout.counted;
  const marks = marksAt(view, ply).filter((_, at) => view.layout.places[at].shape === shape);
  const count = (mark, who) => element("span", { "data-mark": mark }, `${who} ${marks.filter((it) => it === mark).length}`);
  node.replaceChildren(`${heading}: `, count(seat, "you"), " ", count(other(seat), "the agent"));
}
