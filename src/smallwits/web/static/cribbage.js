// A game of cribbage against an agent. The server stores and scores the game, and sends only the
// cards that the person may see.

import { api } from "./api.js";
import { showPicked, toggled, withSymbols } from "./cards.js";
import { agentLabels, byId, defaultAgent, setOptions } from "./dom.js";
import { drawFelt, drawHint, drawReview } from "./felt.js";
import { keepingFocus, useArrows } from "./input.js";
import { drawStatus } from "./status.js";
import { Task } from "./task.js";

const [table, hand, opponents] = ["crib-table", "crib-hand", "crib-agent"].map(byId);
const [playing, advising] = [new Task(draw), new Task(draw)];
/**
 * `game` is the server's latest reply, and `drawn` the one on screen. `picked` and `advice` are
 * reset with each new reply.
 */
let game, drawn, picked, advice;
let isStarting = false;

/**
 * Sends a request whose reply is the game. Retrying is safe, because the server ignores a turn
 * number that it has already seen.
 */
function send(request) {
  advising.cancel();
  return playing.run(async (signal) => {
    [game, picked, advice] = [await request(signal).catch(forgetIfGone), [], {}];
    isStarting = false;
    localStorage.setItem("cribbage", game && game.phase !== "over" ? game.id : "");
    if (game) localStorage.setItem("cribbage turn", game.turn);
  });
}

/** A restarted server no longer has the game, so the table is cleared. */
function forgetIfGone(error) {
  if (error.status === 404) {
    game = undefined;
    localStorage.removeItem("cribbage");
  }
  throw error;
}

/**
 * False while a request is pending or unanswered, since the page then does not know the true state
 * of the game.
 */
const acceptsInput = () => ["idle", "refused"].includes(playing.state);

function turn(cards) {
  const { id, turn: number } = game;
  if (acceptsInput()) send((signal) => api(`cribbage/games/${id}`, signal, { cards, turn: number }));
}

function press(name) {
  if (game.phase !== "throw") return turn([name]);
  if (acceptsInput()) picked = toggled(picked, name);
  draw();
}

function start() {
  const agent = opponents.value;
  // Check the stored id, not `game`: a game that failed to load may still be in progress on the
  // server.
  if (localStorage.getItem("cribbage") && game?.phase !== "over" && !confirm("Leave this game unfinished?")) return draw();
  isStarting = true;
  send((signal) => api("cribbage/games", signal, { agent }));
}

/** Fetches a "hint" or a "review", and scrolls to the element that shows it. */
async function consult(kind, answerId) {
  if (!acceptsInput()) return;
  await advising.run(async (signal) => (advice = await api(`cribbage/games/${game.id}/${kind}`, signal).catch(forgetIfGone)));
  byId(answerId).scrollIntoView({ block: "nearest" });
}

function prompt() {
  if (!acceptsInput()) return { headline: playing.state === "busy" ? "…" : "The game is on hold." };
  if (!game) return { headline: "Start a new game.", detail: "New to cribbage? The rules are below." };
  if (game.phase === "over") return { headline: game.ending, result: game.score > game.agent_score ? "won" : "lost" };
  const headlines = {
    throw: `Choose two cards for ${game.dealer ? "your" : "the agent's"} crib.`,
    peg: "Play a card.",
    show: "The hands are counted.",
  };
  const tooMany = picked.length > 2 && `You have picked ${picked.length} cards. Put ${picked.length - 2} back.`;
  const hint = advice.choices && `Hint: ${game.phase === "throw" ? "throw" : "play"} ${advice.choices[0].cards}.`;
  return { headline: headlines[game.phase], detail: withSymbols(tooMany || hint || "") };
}

function draw() {
  drawStatus(byId("crib-state"), prompt());
  table.setAttribute("aria-busy", !acceptsInput());
  keepingFocus(byId("crib-game"), ["#crib-hand button", "#crib-next", "#crib-new"], () => {
    table.hidden = !game;
    if (!game) return;
    if (playing.state !== "busy" && game.phase !== "over") opponents.value = game.agent;
    if (game !== drawn) drawFelt((drawn = game), press);
    if (game.phase === "throw") showPicked(hand, picked);
    drawHint(advice.choices ?? []);
    drawReview(advice.review);
    byId("crib-throw").hidden = game.phase !== "throw";
    byId("crib-throw").disabled = picked.length !== 2;
    byId("crib-next").hidden = game.phase !== "show";
    byId("crib-hint").hidden = !game.hand.length;
  });
}

useArrows(hand);
opponents.onchange = () => ((game && game.phase !== "over") || isStarting) && start();
// Another tab has moved, or has started a new game.
addEventListener("storage", ({ newValue }) => newValue && localStorage.getItem("cribbage") && byId("crib-game").checkVisibility() && openCribbage());
byId("crib-new").onclick = () => playing.state !== "busy" && start();
byId("crib-throw").onclick = () => turn(picked);
byId("crib-next").onclick = () => turn([]);
byId("crib-hint").onclick = () => consult("hint", "crib-choices");
byId("crib-review").onclick = () => consult("review", "crib-slips");

export const openCribbage = () =>
  send(async (signal) => {
    const agents = await api("agents?game=cribbage", signal);
    setOptions(opponents, agentLabels(agents), opponents.value || defaultAgent(agents));
    const id = localStorage.getItem("cribbage");
    return id ? api(`cribbage/games/${id}`, signal) : undefined;
  });
