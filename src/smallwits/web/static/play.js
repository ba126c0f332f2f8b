import { action, api } from "./api.js";
import { Board } from "./board.js";
import { byId, listAgents } from "./dom.js";

const select = byId("play-agent");
const board = new Board(byId("play-board"));

select.onchange = action(() => board.face(select.value));

export async function openPlay() {
  const agents = (await api("agents")).tictactoe;
  listAgents(select, agents, agents[0].id);
  await board.face(select.value);
}
