// Pick six cards, and see the 15 throws ranked.

import { action, api } from "./api.js";
import { card, isPicked, pick, pickedIn, withSymbols } from "./cards.js";
import { byId, element, say } from "./dom.js";

const [deck, table, state] = ["deck", "throws", "throws-state"].map(byId);
const signed = (value) => (value > 0 ? "+" : "") + value.toFixed(2);
let ticket = 0;

async function rank() {
  const [hand, mine] = [pickedIn(deck), ++ticket];
  table.hidden = true;
  say(state, hand.length < 6 ? `Pick six cards: ${6 - hand.length} to go.` : "Working…");
  if (hand.length < 6) return;
  const throws = await api("cribbage/throws", { agent: "built-in:expert", hand, dealer: byId("throws-dealer").checked });
  if (mine !== ticket) return;
  const rows = throws.map((t) => {
    const cells = [t.total.toFixed(2), t.hand.toFixed(2), `${t.lowest}–${t.highest}`, signed(t.crib), signed(t.pegging)];
    return element("tr", {}, element("th", { scope: "row" }, withSymbols(t.throw)), ...cells.map((text) => element("td", {}, text)));
  });
  table.tBodies[0].replaceChildren(...rows);
  table.hidden = false;
  say(state, withSymbols(`Throw ${throws[0].throw}, and keep ${throws[0].keep}.`));
}

const toggle = action(({ currentTarget: button }) => {
  if (!isPicked(button) && pickedIn(deck).length === 6) return say(state, "That is six. Put one back first.");
  pick(button, !isPicked(button));
  return rank();
});

function clear() {
  for (const button of deck.children) pick(button, false);
  return rank();
}

byId("throws-dealer").onchange = action(rank);
byId("throws-clear").onclick = action(clear);

export async function openThrows() {
  if (deck.children.length) return;
  const bySuit = (await api("cribbage/deck")).sort((a, b) => a[1].localeCompare(b[1]));
  deck.replaceChildren(...bySuit.map((name) => card(name, toggle)));
  await clear();
}
