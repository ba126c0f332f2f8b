// The Train page, which starts, follows and stops runs. It shows one main run, which can be played
// against, and optionally a second on the same charts.

import { api } from "./api.js";
import { Board } from "./board.js";
import { byId, setOptions, plural, setText } from "./dom.js";
import { keepingFocus } from "./input.js";
import { openRecipe } from "./recipe.js";
import { drawCurves, drawHeading, stateOf } from "./run.js";
import { SERVER } from "./served.js";
import { queryFor, setupFrom } from "./setup.js";
import { Task, pause } from "./task.js";

const POLL_MILLISECONDS = { running: 400, resting: 2000 };
const LIST_MILLISECONDS = 1900;
const more = byId("train-more");
const [watching, acting] = [new Task(draw), new Task(draw)];
const board = new Board(byId("train-board"), SERVER, (setup) => sessionStorage.setItem(setup.agent, queryFor(setup)));
/**
 * The two runs shown. Each has the name of its run, which is saved across reloads, and that run's
 * latest status.
 */
const slots = ["run", "compared"].map((key) => {
  const panel = byId(`train-${key}`);
  panel.append(byId("run-template").content.cloneNode(true));
  return { key, panel, run: sessionStorage.getItem(key) ?? "", status: null, problem: "" };
});
const [main] = slots;
let names = {};

function choose(slot, run) {
  Object.assign(slot, { run, status: null, problem: "" });
  sessionStorage.setItem(slot.key, run);
}

async function fetchStatus(slot, signal) {
  try {
    [slot.status, slot.problem] = [await api("training/status", signal, { run: slot.run }), ""];
  } catch (error) {
    if (error.status !== 400) throw error;
    [slot.status, slot.problem] = [null, `That run is gone, or cannot be read: ${error.message}.`];
  }
}

/**
 * Polls the runs for as long as the page is open, because another process may train or delete a run
 * at any time.
 */
function watch() {
  const stages = () => String(slots.map(({ status }) => [status?.state, status?.playable]));
  const poll = async (signal) => {
    for (let listed, listedAt; ; ) {
      const before = main.status?.games;
      await Promise.all(slots.filter(({ run }) => run).map((slot) => fetchStatus(slot, signal)));
      if (listed !== stages() || Date.now() > listedAt + LIST_MILLISECONDS) {
        [listed, listedAt, names] = [stages(), Date.now(), await api("training/runs", signal)];
      }
      // Until the person chooses, the page shows the newest run.
      const [newest] = Object.keys(names);
      if (newest && sessionStorage.getItem(main.key) === null) {
        choose(main, newest);
        continue;
      }
      draw();
      if (board.setup && before !== undefined && before !== main.status.games) board.refresh();
      const isRunning = slots.some(({ status }) => status?.state === "running");
      await pause(POLL_MILLISECONDS[isRunning ? "running" : "resting"], signal);
    }
  };
  watching.run(poll, { quiet: true });
}

async function act(path, body) {
  if (acting.state === "busy") return;
  const asked = main.run;
  const send = async (signal) => {
    const newRun = await api(`training/${path}`, signal, body); // Only "start" returns a name.
    if (newRun && main.run === asked) choose(main, newRun);
  };
  await acting.run(send, { once: true });
  if (main.panel.checkVisibility()) watch();
}

function draw() {
  const isStale = watching.state === "failed";
  for (const { panel, run, status, problem } of slots) {
    const rival = slots.find((slot) => slot.panel !== panel);
    const offered = Object.entries(names).filter(([name]) => name === run || name !== rival.run);
    setOptions(panel.querySelector("select"), { "": "None", ...Object.fromEntries(offered) }, run);
    const state = isStale ? "Out of touch with the server." : status ? stateOf(status) : problem;
    setText(panel.querySelector(".status"), run ? state || "…" : "");
    drawHeading(panel.querySelector(".run"), run, status, rival.status);
  }
  drawCurves(slots.map(({ status }) => status));
  keepingFocus(byId("train-runs"), ["button", "select"], drawButtons);
  drawBoard();
}

function drawButtons() {
  const { state, elsewhere, unit, games, budget, playable } = main.status ?? {};
  byId("train-stop").hidden = state !== "running" || elsewhere;
  more.hidden = !playable || unit !== "games" || state === "running";
  more.finish.hidden = !(games < budget);
  setText(more.finish, games < budget ? `Finish: ${plural(budget - games, "more game")}` : "");
}

function drawBoard() {
  const agent = main.status?.playable && main.status.game ? `run:${main.run}` : undefined;
  byId("train-waiting").hidden = Boolean(agent);
  if (agent === board.setup?.agent) return;
  // A separate game in progress is saved for each run.
  board.open(agent && { ...setupFrom(sessionStorage.getItem(agent) ?? ""), game: main.status.game, agent });
}

for (const slot of slots) {
  slot.panel.querySelector("select").onchange = ({ target }) => {
    choose(slot, target.value);
    watch();
  };
}
addEventListener("resize", () => drawCurves(slots.map(({ status }) => status)));
byId("train-stop").onclick = () => act("stop", { run: main.run });
more.onsubmit = (event) => {
  event.preventDefault();
  act("more", { run: main.run, games: more.games.valueAsNumber });
};
more.finish.onclick = () => act("more", { run: main.run, games: Math.min(main.status.budget - main.status.games, more.games.max) });

export function openTrain() {
  for (const slot of slots) Object.assign(slot, { status: null, problem: "" });
  openRecipe((settings) => act("start", settings));
  watch();
}
