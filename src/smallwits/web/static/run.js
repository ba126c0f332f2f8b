// Draws the runs on the Train page: a heading for each, and their curves and settings together.

import { SHARES, countsUpTo, drawChart } from "./chart.js";
import { byId, plural, row, setText } from "./dom.js";

const STATES = { running: "Training…", finished: "Finished.", stopped: "Stopped and saved.", unfinished: "Not finished." };
const BEFORE_THE_FIRST_SAVE = { running: "Starting…", stopped: "Stopped before it began. Start a new run." };

export function stateOf({ state, playable, failure, elsewhere }) {
  if (failure) return `Training failed: ${failure}.`;
  if (elsewhere) return "Training, in a process that this server did not start. It can be stopped only there.";
  return playable ? STATES[state] : (BEFORE_THE_FIRST_SAVE[state] ?? "It ended before it saved anything. Start a new run.");
}

const titleOf = ({ title, game_title: game }) => (title ? `${title} at ${game}` : "A new run");

function figuresOf({ state, unit, games, budget, optimal, usual_games: usual, curves }) {
  if (!budget) return "";
  const mistakes = curves.mistakes.length ? ` ${plural(curves.mistakes.at(-1)[1], "mistake")}.` : "";
  const isShort = state === "finished" && optimal === false && games < usual / 2;
  const why = isShort ? ` That is few games: this learner usually trains for ${usual.toLocaleString("en")}.` : "";
  return `${games.toLocaleString("en")} of ${plural(budget, unit.slice(0, -1))}.${mistakes}${why}`;
}

/** The first few settings that tell a run from the other shown, if both have one title. */
function distinction(status, rival) {
  if (!rival || titleOf(rival) !== titleOf(status)) return "";
  const own = Object.entries(status.settings).filter(([key, value]) => key !== "audit_every" && rival.settings[key] !== value);
  return own.slice(0, 2).map(([key, value]) => `, ${key.split(".").at(-1)} ${value}`).join("");
}

export function drawHeading(node, run, status, rival) {
  node.hidden = !status;
  if (!status) return;
  const find = (selector) => node.querySelector(selector);
  setText(find("h2"), titleOf(status) + distinction(status, rival));
  setText(find(".verdict"), status.verdict);
  find(".verdict").dataset.good = status.optimal;
  setText(find(".figures"), figuresOf(status));
  find("progress").value = status.games / Math.max(status.budget, 1);
  Object.assign(find("a"), { href: `api/training/audit.html?${new URLSearchParams({ run })}`, hidden: !status.auditable });
}

/** `statuses` has an entry for each slot, so that a run keeps its colour while the other is empty. */
export function drawCurves(statuses) {
  const shown = statuses.filter((status) => status?.playable);
  byId("train-curves").hidden = !shown.length;
  if (!shown.length) return;
  const units = [...new Set(shown.map(({ unit }) => unit))];
  const steps = { last: Math.max(...shown.map(({ state, games, budget }) => (state === "running" ? Math.max(games, budget) : games))), unit: units.join(" or ") };
  const most = Math.max(0, ...shown.flatMap(({ curves }) => curves.mistakes.map(([, count]) => count)));
  for (const figure of byId("train-curves").querySelectorAll("figure")) {
    const { curve } = figure.dataset;
    const lines = statuses.map((status) => ({ name: status && titleOf(status), points: status?.curves[curve] ?? [] }));
    figure.hidden = curve.endsWith("mistakes") && !lines.some(({ points }) => points.length);
    drawChart(figure.querySelector("svg"), lines, steps, curve === "mistakes" ? countsUpTo(most) : SHARES);
  }
  drawSettings(shown);
}

/** The keys on which the runs differ come first. */
function drawSettings(shown) {
  const runs = shown.map(({ settings }) => settings);
  const keys = [...new Set(runs.flatMap(Object.keys))];
  const differs = (key) => runs.some((run) => run[key] !== runs[0][key]);
  const rows = [...keys.filter(differs), ...keys.filter((key) => !differs(key))].map((key) => {
    const line = row(key, ...runs.map((run) => run[key] ?? "–"));
    line.classList.toggle("best", differs(key));
    return line;
  });
  byId("train-keys").replaceChildren(row("", ...shown.map(titleOf)), ...rows);
}
