// Draws one run on the Train page: its progress, its curves and its settings.

import { SHARES, countsUpTo, drawChart } from "./chart.js";
import { plural, row, setText } from "./dom.js";

const STATES = { running: "Training…", finished: "Finished.", stopped: "Stopped and saved.", unfinished: "Not finished." };
const BEFORE_THE_FIRST_SAVE = { running: "Starting…", stopped: "Stopped before it began." };

export function stateOf({ state, playable, failure, elsewhere }) {
  if (failure) return `Training failed: ${failure}.`;
  if (elsewhere) return "Training, in a process that this server did not start. It can be stopped only there.";
  return (!playable && BEFORE_THE_FIRST_SAVE[state]) || STATES[state];
}

/**
 * `shown` lists every run on the page, so that their charts can share axes and their differing
 * settings can be marked.
 */
export function drawRun(node, status, shown) {
  node.hidden = !status;
  if (!status) return;
  const find = (selector) => node.querySelector(selector);
  const { unit, games, budget, verdict, curves, settings } = status;
  find("progress").value = games / Math.max(budget, 1);
  setText(find(".figures"), `${games.toLocaleString("en")} of ${plural(budget, unit.slice(0, -1))}. ${verdict}`);

  const longest = Math.max(...shown.flatMap((run) => [run.games, run.budget]));
  const most = Math.max(0, ...shown.flatMap((run) => run.curves.mistakes.map(([, count]) => count)));
  drawChart(find(".results"), { "X wins": curves.x_wins, "O wins": curves.o_wins, Ties: curves.ties }, longest, SHARES);
  if (curves.sampled_mistakes.length) drawChart(find(".mistakes"), { "Share of a sample, without search:": curves.sampled_mistakes }, longest, SHARES);
  else drawChart(find(".mistakes"), { Mistakes: curves.mistakes }, longest, countsUpTo(most));

  const keys = [...new Set(shown.flatMap((run) => Object.keys(run.settings)))];
  const differs = (key) => shown.some((run) => run.settings[key] !== settings[key]);
  const rows = [...keys.filter(differs), ...keys.filter((key) => !differs(key))].map((key) => {
    const line = row(key, settings[key] ?? "–");
    line.classList.toggle("best", differs(key));
    return line;
  });
  find("tbody").replaceChildren(...rows);
}
