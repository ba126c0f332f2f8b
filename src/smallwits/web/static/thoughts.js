// The two lists beside a board: the agent's score for each legal move, and the moves played so far.

import { moveName, scoreName } from "./diagram.js";
import { element, row } from "./dom.js";

export function drawThoughts(table, view, options) {
  table.hidden = !options.length;
  const headings = ["Move", `Its ${scoreName(view)}`, "Perfect play"].map((text) => element("th", { scope: "col" }, text));
  const rows = options.map(({ move, score, outlook, best }) => {
    const line = row(moveName(view.layout, view.to_move, move), score, outlook);
    line.classList.toggle("best", best);
    return line;
  });
  table.replaceChildren(
    element("caption", { class: "quiet" }, `What it would think in your place. Bold marks ${view.best_name}.`),
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
  );
}

/**
 * Lists the moves played. `seat` is the person's seat. If `ply` is given, that move is highlighted.
 */
export function drawMoves(list, { layout, moves, movers }, seat, ply) {
  const items = moves.map((move, at) => {
    const text = `${movers[at] === seat ? "You" : "It"}: ${moveName(layout, movers[at], move)}`;
    return element("li", { "data-mark": movers[at], "aria-current": at + 1 === ply }, text);
  });
  list.replaceChildren(...items);
}
