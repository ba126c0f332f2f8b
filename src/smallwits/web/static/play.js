// The pages where a person picks an opponent and plays it.

import { action, api } from "./api.js";
import { Board } from "./board.js";
import { byId, listAgents } from "./dom.js";
import { CONNECT4, TICTACTOE } from "./layouts.js";

function page(name, layout, usualAgent) {
  const select = byId(`${name}-agent`);
  const board = new Board(byId(`${name}-board`), layout);
  select.onchange = action(() => board.face(select.value));
  return async () => {
    const agents = (await api("agents"))[layout.game];
    listAgents(select, agents, usualAgent ?? agents[0].id);
    await board.face(select.value);
  };
}

export const openPlay = page("play", TICTACTOE);
export const openConnect4 = page("connect4", CONNECT4, "built-in:connect4_pretrained");
