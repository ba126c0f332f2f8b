// Draws the cribbage table from the server's description of the game.

import { card, hiddenCard, withSymbols } from "./cards.js";
import { byId, element, row, setText } from "./dom.js";
import { drawPegBoard } from "./pegboard.js";

const lines = (texts) => texts.map((text) => element("li", {}, withSymbols(text)));

/** The game last drawn, and each player's back peg and front peg in it. */
let [pegsOf, pegs] = [undefined, []];

function drawScores({ id, score, agent_score: agentScore, dealer }) {
  const moved = (now, lane) => (id !== pegsOf ? [now, now] : now === pegs[lane][1] ? pegs[lane] : [pegs[lane][1], now]);
  [pegs, pegsOf] = [[score, agentScore].map(moved), id];
  drawPegBoard(byId("crib-board"), pegs);
  const side = (who, points, deals, lane) => element("span", { class: `lane-${lane}` }, deals ? `${who} (crib) ` : `${who} `, element("b", {}, String(points)));
  byId("crib-scores").replaceChildren(side("You", score, dealer, 0), side("The agent", agentScore, !dealer, 1));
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

function counted({ yours, kind, cards, points, items }, cut) {
  const heading = element("h3", {}, `${yours ? "Your" : "The agent's"} ${kind}: ${points}`);
  const shown = element("div", { class: "cards" }, ...[...cards, cut].map((name) => card(name)));
  return element("div", { class: "counted" }, shown, element("div", {}, heading, items));
}

export function drawFelt(game, onCard) {
  drawScores(game);
  byId("crib-backs").replaceChildren(...Array.from({ length: game.agent_holds }, hiddenCard));
  byId("crib-cut").replaceChildren(game.cut ? card(game.cut) : hiddenCard());
  setText(byId("crib-count"), game.phase !== "peg" ? "The play" : game.count ? `Count: ${game.count}` : "The count starts again at 0");
  byId("crib-pile").replaceChildren(...pegged(game));
  byId("crib-pile").parentNode.hidden = game.phase === "throw";
  byId("crib-news").replaceChildren(...lines(game.news));
  byId("crib-show").replaceChildren(...game.show.map((hand) => counted(hand, game.cut)));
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

export function drawReview(review) {
  const table = byId("crib-slips");
  table.hidden = !review;
  if (!review) return;
  setText(table.caption, review.summary);
  table.tHead.hidden = !review.slips.length;
  const rows = review.slips.map(({ situation, made, best, cost }) => row(...[situation, made, best].map(withSymbols), cost.toFixed(2)));
  table.tBodies[0].replaceChildren(...rows);
}
