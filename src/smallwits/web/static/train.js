import { action, api, showError } from "./api.js";
import { Board } from "./board.js";
import { COUNTS, SHARES, drawChart } from "./chart.js";
import { byId, say } from "./dom.js";
import { TICTACTOE } from "./layouts.js";

const POLL_MILLISECONDS = 400;
const STATES = { running: "Training…", finished: "Finished.", stopped: "Stopped and saved.", unfinished: "Not finished." };
const BEFORE_THE_FIRST_SAVE = { running: "Starting…", stopped: "Stopped before it began." };
const form = byId("train-form");
const select = byId("train-run");
const board = new Board(byId("train-board"), TICTACTOE);
let timer;
/** Counts requests, so that a late answer about another run is dropped. */
let ticket = 0;

function showSettings() {
  for (const group of form.querySelectorAll("[data-model]")) {
    group.hidden = group.disabled = group.dataset.model !== form.model.value;
  }
}

function drawCharts(curves, games) {
  const { x_wins: x = [], o_wins: o = [], ties = [], mistakes = [] } = curves;
  drawChart(byId("chart-results"), { "X wins": x, "O wins": o, Ties: ties }, games, SHARES);
  drawChart(byId("chart-mistakes"), { Mistakes: mistakes }, games, COUNTS);
}

function offer(run) {
  if (![...select.options].some(({ value }) => value === run)) select.add(new Option(run, run), 0);
}

async function follow(path, body) {
  const mine = ++ticket;
  let status;
  try {
    status = await api(`training/${path}`, body);
  } catch (error) {
    // A refused request must not freeze the run that is on show.
    if (path !== "status" && select.value) follow("status", { run: select.value }).catch(showError);
    throw error;
  }
  if (mine !== ticket) return;
  const { run, state, games, budget, curves } = status;
  const running = state === "running";
  sessionStorage.setItem("run", run); // Per tab, and it outlives a reload.
  offer(run);
  if (select.value !== run) select.value = run;

  const text = (!status.playable && BEFORE_THE_FIRST_SAVE[state]) || STATES[state];
  say(byId("train-state"), status.failure ? `Training failed: ${status.failure}.` : text);
  byId("train-progress").value = games / Math.max(budget, 1);
  const lines = [curves.losing_lines_x.at(-1)?.[1], curves.losing_lines_o.at(-1)?.[1]];
  const verdict = lines[0] === undefined ? "" : lines.some(Boolean) ? " It can be beaten." : " Its best moves cannot be beaten.";
  say(byId("train-figures"), `${COUNTS.format(games)} games so far.${verdict}`);
  drawCharts(curves, Math.max(games, budget));
  byId("train-stop").disabled = !running;
  byId("train-more").disabled = running;
  byId("train-play").hidden = !status.playable;

  clearTimeout(timer);
  if (running) timer = setTimeout(() => mine === ticket && follow("status", { run }).catch(showError), POLL_MILLISECONDS);
  if (status.playable) await board.face(`run:${run}`);
}

form.onchange = showSettings;
form.onsubmit = action((event) => {
  event.preventDefault();
  return follow("start", Object.fromEntries(new FormData(form)));
});
select.onchange = action(() => follow("status", { run: select.value }));
byId("train-stop").onclick = action(() => follow("stop", { run: select.value }));
byId("train-more").onclick = action(
  () => form.games.reportValidity() && follow("more", { run: select.value, games: form.games.value }),
);

export async function openTrain() {
  showSettings();
  drawCharts({}, 0);
  const [agents, running] = await Promise.all([api("agents"), api("training")]);
  const saved = agents.tictactoe.filter(({ learner }) => learner && learner !== "supervised").map(({ name }) => name);
  const runs = [...new Set([...running, ...saved])];
  select.replaceChildren(...runs.map((run) => new Option(run, run)));
  select.value = sessionStorage.getItem("run");
  if (select.value) await follow("status", { run: select.value });
}
