// The source for a Board that asks the server. exported.js has the offline equivalent.

import { api } from "./api.js";
import { other } from "./setup.js";

const opponent = ({ game, agent, simulations, best_move }) => ({ game, agent, best_move, simulations: simulations ? Number(simulations) : null });

export const SERVER = {
  position: (setup, question, signal) => api("board/position", signal, { ...opponent(setup), moves: setup.moves, thoughts: false, ...question }),
  review: (setup, signal) => api("board/review", signal, { ...opponent(setup), moves: setup.moves }),
  weakness: (setup, signal) => api("board/weakness", signal, { ...opponent(setup), agent_seat: other(setup.seat) }),
};
