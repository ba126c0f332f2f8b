import { element } from "./dom.js";

const SUITS = { c: ["♣", "clubs"], d: ["♦", "diamonds"], h: ["♥", "hearts"], s: ["♠", "spades"] };
const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
const AS_TEXT = "\ufe0e"; // This variation selector stops phones from drawing the suit as an emoji.

const printed = (rank) => rank.replace("T", "10");

/** Rewrites every card name in a text with its suit symbol: "Td" becomes "10♦". */
export const withSymbols = (text) =>
  text.replace(/\b([A2-9TJQK])([cdhs])\b/g, (_, rank, suit) => printed(rank) + SUITS[suit][0] + AS_TEXT);

/** A card as a button if `onclick` is given, and otherwise as a picture. */
export function card(name, onclick) {
  const [rank, suit] = name;
  const attributes = {
    class: "dh".includes(suit) ? "card red" : "card",
    "aria-label": `${RANKS[rank] ?? rank} of ${SUITS[suit][1]}`,
    "data-card": name,
    ...(!onclick && { role: "img" }),
  };
  const node = element(onclick ? "button" : "span", attributes, printed(rank), element("br"), SUITS[suit][0] + AS_TEXT);
  node.onclick = onclick && (() => onclick(name));
  return node;
}

export const hiddenCard = () => element("span", { class: "card back", role: "img", "aria-label": "a hidden card" });

/** Marks the cards of `group` whose names are in `picked` as pressed. */
export function showPicked(group, picked) {
  for (const button of group.children) button.setAttribute("aria-pressed", picked.includes(button.dataset.card));
}

export const toggled = (picked, name) => (picked.includes(name) ? picked.filter((it) => it !== name) : [...picked, name]);
