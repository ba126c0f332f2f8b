// A whole game of cribbage. The server scores it, and sends only what the person may see.

import { action, api } from "./api.js";
import { card, isPicked, pick, pickedIn, withSymbols } from "./cards.js";
import { byId, element, listAgents, say } from "./dom.js";

const [table, hand, state, log] = ["crib-table", "crib-hand", "crib-state", "crib-log"].map(byId);
let game;

const send = (request) =>
  action(async (event) => {
    if (table.ariaBusy === "true") return;
    table.ariaBusy = "true";
    try {
      draw(await request(event));
      // The button that was pressed may be gone, so the keyboard moves to the next thing to do.
      (table.querySelector("button:enabled:not([hidden])") ?? byId("crib-new")).focus({ preventScroll: true });
    } finally {
      table.ariaBusy = "false";
    }
  });

const turn = (cards) => api(`cribbage/games/${game.id}`, { cards });
const lay = send(({ currentTarget }) => turn([currentTarget.dataset.card]));

function select({ currentTarget: button }) {
  pick(button, !isPicked(button));
  byId("crib-throw").disabled = pickedIn(hand).length !== 2;
}

function scoreRow(who, score, deals) {
  const track = element("progress", { max: 121, value: score, "aria-label": who });
  return [element("span", {}, deals ? `${who} (crib)` : who), track, element("b", {}, String(score))];
}

function draw(next) {
  const told = next.id === game?.id && next.log.length ? log.children.length : 0;
  game = next;
  sessionStorage.setItem("cribbage", game.id);
  const throwing = game.phase === "throw";
  table.hidden = false;
  byId("crib-slips").replaceChildren();
  byId("crib-scores").replaceChildren(
    ...scoreRow("You", game.score, game.dealer),
    ...scoreRow("The agent", game.agent_score, !game.dealer),
  );
  const back = () => element("span", { class: "card back", role: "img", "aria-label": "a hidden card" });
  byId("crib-backs").replaceChildren(...Array.from({ length: game.agent_holds }, back));
  byId("crib-cut").replaceChildren(game.cut ? card(game.cut) : back());
  say(byId("crib-count"), `Count: ${game.count}`);
  byId("crib-pile").replaceChildren(...game.pile.map((name) => card(name)));
  hand.replaceChildren(...game.hand.map((name) => card(name, throwing ? select : lay)));
  for (const button of hand.children) {
    button.disabled = !game.legal.includes(button.dataset.card);
    if (throwing) pick(button, false);
  }
  for (const row of table.querySelectorAll(".across")) row.hidden = !game.hand.length;
  byId("crib-throw").hidden = !throwing;
  byId("crib-throw").disabled = true;
  byId("crib-next").hidden = game.phase !== "show";
  byId("crib-hint").hidden = !game.hand.length;
  // Only new lines are added, so that a screen reader reads each once.
  if (!told) log.replaceChildren();
  log.append(...game.log.slice(told).map((line) => element("li", {}, withSymbols(line))));
  const prompts = {
    throw: `Choose two cards for ${game.dealer ? "your" : "the agent's"} crib.`,
    peg: "Play a card.",
    show: "The hands are counted below.",
    over: game.ending,
  };
  say(state, prompts[game.phase]);
}

byId("crib-new").onclick = send(() => {
  say(state, "Shuffling… The very first game takes a while, to compile.");
  return api("cribbage/games", { agent: byId("crib-agent").value });
});
byId("crib-throw").onclick = send(() => turn(pickedIn(hand)));
byId("crib-next").onclick = send(() => turn([]));
byId("crib-hint").onclick = action(async () => {
  const asked = game;
  const { hint } = await api(`cribbage/games/${game.id}/hint`);
  if (game === asked) say(state, withSymbols(hint));
});
byId("crib-review").onclick = action(async () => {
  const asked = game;
  const { review } = await api(`cribbage/games/${game.id}/review`);
  if (game === asked) byId("crib-slips").replaceChildren(...review.map((line) => element("li", {}, withSymbols(line))));
});

export async function openCribbage() {
  listAgents(byId("crib-agent"), (await api("agents")).cribbage, "built-in:expert");
  const id = sessionStorage.getItem("cribbage");
  if (id && !game) {
    sessionStorage.removeItem("cribbage"); // If the server has forgotten it, we ask only once.
    draw(await api(`cribbage/games/${id}`));
  }
}
