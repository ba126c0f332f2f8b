// The page where a person picks a game and an opponent. Its address holds the whole game.

import { api } from "./api.js";
import { Board } from "./board.js";
import { agentLabels, byId, offer } from "./dom.js";
import { SERVER } from "./served.js";
import { queryFor, setupFrom } from "./setup.js";
import { Task } from "./task.js";

const [games, agents, link] = ["play-game", "play-agent", "play-link"].map(byId);
const loading = new Task();
const board = new Board(byId("play-board"), SERVER, (setup) => {
  link.hash = `#play?${queryFor(setup)}`;
  history.replaceState(null, "", link.hash);
  sessionStorage.setItem("play", queryFor(setup)); // For the way back from another page.
});

agents.onchange = () => board.face({ agent: agents.value, simulations: "", best_move: false });
games.onchange = () => {
  if (board.mayLeave()) location.hash = `play?${queryFor({ game: games.value, thoughts: board.setup?.thoughts, moves: [] })}`;
  else games.value = board.setup.game;
};

export function openPlay(query) {
  const setup = setupFrom(query || sessionStorage.getItem("play") || "");
  board.open();
  agents.replaceChildren();
  return loading.run(async (signal) => {
    const { titles, first } = await api("games", signal);
    const game = setup.game ?? first;
    offer(games, titles, game);
    const { [game]: listed } = await api(`agents?${new URLSearchParams({ game })}`, signal);
    const agent = setup.agent ?? listed.find(({ usual }) => usual).id;
    offer(agents, agentLabels(listed), agent);
    board.open({ ...setup, game, agent });
  });
}
