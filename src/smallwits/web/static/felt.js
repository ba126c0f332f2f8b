// Draws the cribbage table from the server's description of the game.

import { card, hiddenCard, withSymbols } from "./cards.js";
import { byId, element, row, setText } from "./dom.js";

const lines = (texts) => texts.map((text) => element("li", {}, withSymbols(text)));

function scoreRow(who, score, deals) {
  const track = element("progress", { max: 121, value: score, "aria-label": who });
  return [element("span", {}, deals ? `${who} (crib)` : who), track, element("b", {}, String(score))];
}

/**
 * The cards pegged so far. The agent's cards sit higher than the person's, and cards of finished
 * counts are drawn smaller.
 */
function pegged({ counts, count }) {
  return counts.map((plays, at) => {
    const cards = plays.map(({ card: name, yours }) => {
      const node = card(name);
      node.classList.add(yours ? "yours" : "theirs");
      return node;
    });
    return element("div", { class: count && at === counts.length - 1 ? "count" : "count ended" }, ...cards);
  });
}

function counted({ yours, kind, cards, points, items }) {
  const heading = element("h3", {}, `${yours ? "Your" : "The agent's"} ${kind}: ${points}`);
  return element("div", { class: "counted" }, element("div", { class: "cards" }, ...cards.map((name) => card(name))), element("div", {}, heading, items));
}

export function drawFelt(game, onCard) {
  byId("crib-scores").replaceChildren(...scoreRow("You", game.score, game.dealer), ...scoreRow("The agent", game.agent_score, !game.dealer));
  byId("crib-backs").replaceChildren(...Array.from({ length: game.agent_holds }, hiddenCard));
  byId("crib-cut").replaceChildren(game.cut ? card(game.cut) : hiddenCard());
  setText(byId("crib-count"), game.phase === "peg" ? `Count: ${game.count}` : "The play");
  byId("crib-pile").replaceChildren(...pegged(game));
  byId("crib-pile").parentNode.hidden = game.phase === "throw";
  byId("crib-news").replaceChildren(...lines(game.news));
  byId("crib-show").replaceChildren(...game.show.map(counted));
  byId("crib-hand").replaceChildren(...game.hand.map((name) => card(name, onCard)));
  for (const button of byId("crib-hand").children) button.disabled = !game.legal.includes(button.dataset.card);
  byId("crib-hand").parentNode.hidden = !game.hand.length;
  byId("crib-log").replaceChildren(...lines(game.log));
}

/**
 * Shows the table of hints, and highlights the best cards in the hand. `choices` is sorted best
 * first.
 */
export function drawHint(choices) {
  const rows = choices.map(({ cards, match_points: points, win_probability: wins }, rank) =>
    row(withSymbols(cards), rank ? `−${(choices[0].match_points - points).toFixed(3)}` : "best", `${(100 * wins).toFixed(1)}%`),
  );
  byId("crib-choices").hidden = !choices.length;
  byId("crib-choices").tBodies[0].replaceChildren(...rows);
  for (const button of byId("crib-hand").children) button.classList.toggle("advised", Boolean(choices[0]?.cards.includes(button.dataset.card)));
}

export const drawReview = (review) => byId("crib-slips").replaceChildren(...lines(review));
