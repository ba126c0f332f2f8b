// The cribbage board: two streets of 60 holes, with a lane for each player, and then the last hole.

import { shape } from "./dom.js";

const [GOAL, STREET, SKUNK] = [121, 60, 90];
const [LEFT, PITCH, GROUP_GAP, LANE, STREET_GAP, TOP] = [18, 5, 2.6, 10, 32, 12];

/** Where a hole is. Hole 0 is the start. */
function place(hole, lane) {
  const street = hole > STREET ? 1 : 0;
  const along = hole - 1 - street * STREET;
  const x = LEFT + PITCH * along + GROUP_GAP * Math.floor(along / 5) + (hole === GOAL ? 3 : hole ? 0 : -3);
  return { cx: x, cy: TOP + street * STREET_GAP + LANE * (hole === GOAL ? 0.5 : lane) };
}

/** `pegs` has [the score before, the score] for the person, and then for the agent. */
export function drawPegBoard(svg, pegs) {
  const holes = [0, 1].flatMap((lane) => Array.from({ length: GOAL + 1 }, (_, hole) => shape("circle", { class: "hole", r: 1.3, ...place(hole, lane) })));
  const { cx, cy } = place(SKUNK, 0);
  const x = cx + (PITCH + GROUP_GAP) / 2;
  const skunk = [shape("line", { class: "skunk", x1: x, x2: x, y1: cy - 6, y2: cy + LANE + 6 }), shape("text", { x, y: cy - 8, "text-anchor": "middle" }, "skunk line")];
  const placed = pegs.flatMap((scores, lane) => scores.map((score, isFront) => shape("circle", { class: `peg lane-${lane}`, r: isFront ? 4 : 2.4, ...place(score, lane) })));
  svg.replaceChildren(...holes, ...skunk, ...placed);
}
