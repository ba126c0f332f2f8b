// The Play page, where a person picks a game and an opponent. The whole game is stored in the URL.

import { api } from "./api.js";
import { Board } from "./board.js";
import { agentLabels, byId, defaultAgent, setOptions } from "./dom.js";
import { whenSettled } from "./input.js";
import { SERVER } from "./served.js";
import { queryFor, setupFrom } from "./setup.js";
import { Task } from "./task.js";

const [games, agents, link] = ["play-game", "play-agent", "play-link"].map(byId);
const loading = new Task();
const board = new Board(byId("play-board"), SERVER, (setup) => {
  link.hash = `#play?${queryFor(setup)}`;
  history.replaceState(null, "", link.hash);
  // Restores the game when the person returns from another page.
  sessionStorage.setItem("play", queryFor(setup));
});

whenSettled(agents, () => agents.value !== board.setup?.agent && board.changeOpponent({ agent: agents.value, simulations: "", best_move: false }));
// The new game starts without thoughts, since showing them solves it.
whenSettled(games, () => {
  if (games.value === board.setup?.game) return;
  if (board.mayLeave()) location.hash = `play?${queryFor({ game: games.value, moves: [] })}`;
  else games.value = board.setup.game;
});
// A run may have been trained in a terminal meanwhile.
addEventListener("focus", () => {
  if (board.setup && games.checkVisibility() && loading.state === "idle") loading.run((signal) => list(board.setup, signal), { quiet: true });
});

/** Fills both lists, and gives the setup with a game and an opponent chosen. */
async function list(setup, signal) {
  const { titles, first } = await api("games", signal);
  const game = setup.game ?? first;
  setOptions(games, titles, game);
  const listed = await api(`agents?${new URLSearchParams({ game })}`, signal);
  const agent = (board.setup ?? setup).agent ?? defaultAgent(listed);
  setOptions(agents, agentLabels(listed), agent);
  return { ...setup, game, agent };
}

export function openPlay(query) {
  const setup = setupFrom(query || sessionStorage.getItem("play") || "");
  board.open();
  agents.replaceChildren();
  return loading.run(async (signal) => board.open(await list(setup, signal)));
}
