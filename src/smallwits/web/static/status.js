// The banner above a game. It stays in view, and says whose turn it is or how the game ended.

import { element } from "./dom.js";

/** `result` is "won", "lost" or "drawn" once the game is over, and colours the banner. */
export function drawStatus(node, { headline, detail = "", result = "" }) {
  node.dataset.result = result;
  // Leave the same words alone, so that a screen reader does not announce them again.
  if (node.textContent !== `${headline} ${detail}`) node.replaceChildren(element("b", {}, headline), " ", element("span", {}, detail));
}

/** The status of a finished board game, for the person in `seat`. */
export function resultFor(seat, { ending }) {
  if (!ending) return { headline: "It is a draw.", detail: "", result: "drawn" };
  const [headline, result] = ending.winner === seat ? ["You win!", "won"] : ["The agent wins.", "lost"];
  return { headline, detail: ending.reason, result };
}
