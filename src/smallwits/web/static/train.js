// Starts, follows and stops runs. One is in front, and can be played; a second may stand beside it.

import { api } from "./api.js";
import { Board } from "./board.js";
import { byId, offer, plural, say } from "./dom.js";
import { keepingFocus } from "./input.js";
import { openRecipe } from "./recipe.js";
import { drawRun, stateOf } from "./run.js";
import { SERVER } from "./served.js";
import { queryFor, setupFrom } from "./setup.js";
import { Task, pause } from "./task.js";

const POLL_MILLISECONDS = { running: 400, resting: 2000 };
const more = byId("train-more");
const [watching, acting] = [new Task(draw), new Task(draw)];
const board = new Board(byId("train-board"), SERVER, (setup) => sessionStorage.setItem(setup.agent, queryFor(setup)));
/** Each has the run chosen, which outlives a reload, and the latest word on it. */
const slots = ["run", "compared"].map((key) => {
  const panel = byId(`train-${key}`);
  panel.querySelector(".run").append(byId("run-template").content.cloneNode(true));
  return { key, panel, run: sessionStorage.getItem(key) ?? "", status: null, problem: "" };
});
const [front] = slots;
let names = {};

function choose(slot, run) {
  Object.assign(slot, { run, status: null, problem: "" });
  sessionStorage.setItem(slot.key, run);
}

async function look(slot, signal) {
  try {
    [slot.status, slot.problem] = [await api("training/status", signal, { run: slot.run }), ""];
  } catch (error) {
    if (error.status !== 400) throw error;
    [slot.status, slot.problem] = [null, `That run is gone, or cannot be read: ${error.message}.`];
  }
}

/** It never ends, since a run may be trained or deleted from outside. */
function watch() {
  const stages = () => String(slots.map(({ status }) => [status?.state, status?.playable]));
  const poll = async (signal) => {
    for (let listed; ; ) {
      const before = front.status?.games;
      await Promise.all(slots.filter(({ run }) => run).map((slot) => look(slot, signal)));
      if (listed !== stages()) [listed, names] = [stages(), await api("training/runs", signal)];
      draw();
      if (board.setup && before !== undefined && before !== front.status.games) board.refresh();
      const isRunning = slots.some(({ status }) => status?.state === "running");
      await pause(POLL_MILLISECONDS[isRunning ? "running" : "resting"], signal);
    }
  };
  watching.run(poll, { quiet: true });
}

async function act(path, body) {
  if (acting.state === "busy") return;
  const asked = front.run;
  const send = async (signal) => {
    const status = await api(`training/${path}`, signal, body);
    if (front.run === asked && status.run !== asked) choose(front, status.run);
  };
  await acting.run(send, { once: true });
  if (front.panel.checkVisibility()) watch();
}

function draw() {
  const shown = slots.map(({ status }) => status).filter(Boolean);
  const isStale = watching.state === "failed";
  for (const { panel, run, status, problem } of slots) {
    offer(panel.querySelector("select"), { "": "None", ...names }, run);
    const state = isStale ? "Out of touch with the server." : status ? stateOf(status) : problem;
    say(panel.querySelector(".status"), run ? state || "…" : "");
    drawRun(panel.querySelector(".run"), status, shown);
  }
  keepingFocus(front.panel, ["button", "select"], drawButtons);
  drawBoard();
}

function drawButtons() {
  const { state, elsewhere, unit, games, budget } = front.status ?? {};
  byId("train-stop").hidden = state !== "running" || elsewhere;
  more.hidden = unit !== "games" || state === "running";
  more.finish.hidden = !(games < budget);
  say(more.finish, games < budget ? `Finish: ${plural(budget - games, "more game")}` : "");
}

function drawBoard() {
  const agent = front.status?.playable && front.status.game ? `run:${front.run}` : undefined;
  byId("train-play").hidden = !agent;
  if (agent === board.setup?.agent) return;
  // Each run keeps its own game in progress.
  board.open(agent && { ...setupFrom(sessionStorage.getItem(agent) ?? ""), game: front.status.game, agent });
}

for (const slot of slots) {
  slot.panel.querySelector("select").onchange = ({ target }) => {
    choose(slot, target.value);
    watch();
  };
}
byId("train-stop").onclick = () => act("stop", { run: front.run });
more.onsubmit = (event) => {
  event.preventDefault();
  act("more", { run: front.run, games: more.games.valueAsNumber });
};
more.finish.onclick = () => act("more", { run: front.run, games: Math.min(front.status.budget - front.status.games, more.games.max) });

export function openTrain() {
  for (const slot of slots) choose(slot, slot.run);
  openRecipe((settings) => act("start", settings));
  watch();
}
