// The entry point of an exported page. It answers the board's questions from an embedded table of
// every position, in place of the server.

import { Board } from "./board.js";
import { byId } from "./dom.js";
import { other, queryFor, setupFrom } from "./setup.js";

const packed = Uint8Array.from(atob(byId("table").textContent), (letter) => letter.charCodeAt(0));
const TABLE = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

const optionsAt = (node) =>
  TABLE.options[node].map(([next, chance, move, score, outlook, verdict, best, optimal]) => ({ next, chance, move, score, outlook, verdict, best, optimal }));
const moverAt = (node) => (TABLE.options[node].length ? TABLE.players[node] : null);

function nodesAlong(moves) {
  const nodes = [0];
  for (const move of moves) {
    const option = optionsAt(nodes.at(-1)).find((it) => it.move === move);
    if (!option) throw Object.assign(new Error(`${move} cannot be played there; start a new game`), { status: 400 });
    nodes.push(option.next);
  }
  return nodes;
}

function reply(options, bestOnly) {
  const possible = options.filter(({ best, chance }) => (bestOnly ? best : chance));
  if (bestOnly) return possible[Math.floor(Math.random() * possible.length)].move;
  let left = Math.random();
  return (possible.find(({ chance }) => (left -= chance) < 0) ?? possible[0]).move;
}

const FILE = {
  async position(setup, { agent_seat: agentSeat }) {
    const before = nodesAlong(setup.moves).at(-1);
    const moves = moverAt(before) === agentSeat ? [...setup.moves, reply(optionsAt(before), setup.best_move)] : setup.moves;
    const nodes = nodesAlong(moves);
    const node = nodes.at(-1);
    return {
      ...TABLE.about,
      layout: TABLE.layout,
      moves,
      frames: nodes.map((at) => TABLE.frames[at]),
      movers: nodes.slice(0, -1).map(moverAt),
      to_move: moverAt(node),
      legal: optionsAt(node).map(({ move }) => move).sort((a, b) => a - b),
      options: optionsAt(node),
      ending: TABLE.endings[node],
    };
  },
  review: async (setup) => nodesAlong(setup.moves).slice(0, -1).map(optionsAt),
  weakness: async (setup) => TABLE.weaknesses[Number(setup.best_move)][other(setup.seat)],
};

const exportedBoard = new Board(byId("board"), FILE, (setup) => history.replaceState(null, "", `#${queryFor(setup)}`));
const openLink = (url) => exportedBoard.open(setupFrom(url.split("#")[1]));
addEventListener("hashchange", ({ newURL }) => openLink(newURL));
openLink(location.href);
