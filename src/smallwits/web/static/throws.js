// The "Which two to throw?" panel: the person picks or types six cards, and sees the 15 throws
// ranked.

import { api } from "./api.js";
import { card, showPicked, toggled, withSymbols } from "./cards.js";
import { byId, row, setText } from "./dom.js";
import { useArrows } from "./input.js";
import { Task } from "./task.js";

const [form, deck, table, state] = ["throws-form", "deck", "throws", "throws-state"].map(byId);
const signed = (value) => (value > 0 ? "+" : "") + value.toFixed(2);
const [loading, ranking] = [new Task(), new Task(drawThrows)];
let picked = [];
let [throws, note] = [[], ""];

function drawThrows() {
  const rows = throws.map((t) =>
    row(withSymbols(t.throw), t.total.toFixed(2), t.hand.toFixed(2), `${t.lowest}–${t.highest}`, signed(t.crib), signed(t.pegging)),
  );
  table.tBodies[0].replaceChildren(...rows);
  table.hidden = !throws.length;
  setText(byId("throws-note"), throws.length ? note : "");
  showPicked(deck, picked);
  const waiting = ranking.state === "busy" ? "…" : picked.length < 6 ? `Pick six cards: ${6 - picked.length} to go.` : "";
  setText(state, throws.length ? withSymbols(`Throw ${throws[0].throw}, and keep ${throws[0].keep}.`) : waiting);
}

/**
 * Asks the server to rank the typed hand, and then highlights in the deck the cards that the server
 * read.
 */
function rank() {
  const hand = { hand: form.hand.value, dealer: form.dealer.checked };
  throws = [];
  ranking.run(async (signal) => {
    ({ throws, note } = await api("cribbage/throws", signal, hand));
    picked = `${throws[0].throw} ${throws[0].keep}`.split(" ");
    state.scrollIntoView({ block: "nearest" });
  });
}

function pick(cards) {
  if (cards.length > 6) return setText(state, "That is six. Put one back first.");
  [picked, throws, form.hand.value] = [cards, [], cards.join(" ")];
  ranking.cancel();
  if (picked.length === 6) rank();
  else drawThrows();
}

useArrows(deck);
form.onsubmit = (event) => {
  event.preventDefault();
  picked = [];
  rank();
};
form.onreset = () => pick([]);
form.dealer.onchange = () => (picked.length === 6 || ranking.state === "busy") && rank();

export function openThrows() {
  loading.run(async (signal) => {
    const bySuit = (await api("cribbage/deck", signal)).sort((a, b) => a[1].localeCompare(b[1]));
    deck.replaceChildren(...bySuit.map((name) => card(name, () => pick(toggled(picked, name)))));
    pick(picked);
  });
}
