// Line charts, drawn at the size that the page gives them, so that their text is never scaled.

import { shape } from "./dom.js";

const MARGIN = { left: 42, right: 10, top: 10, bottom: 22 };
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/**
 * Draws into an <svg>. `lines` has a name and [step, value] points for each run. `steps` is the x
 * axis's end and its unit. `scale` gives the y axis's ticks, and maps a value to a height from 0
 * to 1.
 */
export function drawChart(svg, lines, steps, scale) {
  const { width, height } = svg.getBoundingClientRect();
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const x = (step) => left + ((right - left) * step) / Math.max(steps.last, 1);
  const y = (value) => bottom - (bottom - top) * scale.position(value);
  const grid = scale.ticks.flatMap((tick) => [
    shape("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
    shape("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, scale.format(tick)),
  ]);
  const label = (share, anchor, words = "") => shape("text", { x: x(share * steps.last), y: height - 5, "text-anchor": anchor }, compact.format(share * steps.last) + words);
  const labels = [label(0, "start"), ...(width > 300 && steps.last > 1 ? [label(0.5, "middle")] : []), label(1, "end", width > 200 ? ` ${steps.unit}` : "")];
  const curves = lines.flatMap(({ points }, index) => [
    shape("polyline", { class: `series series-${index}`, points: points.map(([step, value]) => `${x(step)},${y(value)}`).join(" ") }),
    // Mark the latest point with a dot, since a line of one point would be invisible.
    ...points.slice(-1).map(([step, value]) => shape("circle", { class: `series series-${index}`, cx: x(step), cy: y(value), r: 2.5 })),
  ]);
  svg.replaceChildren(...grid, ...labels, ...curves);
  const latest = lines.filter(({ points }) => points.length).map(({ name, points }) => `${name}: ${scale.format(points.at(-1)[1])}`);
  svg.setAttribute("aria-label", latest.join("; "));
}

export const SHARES = {
  ticks: [0, 0.5, 1],
  position: (share) => share,
  format: (share) => `${Math.round(100 * share)}%`,
};

// A y axis for counts of mistakes. It is logarithmic, because the last few mistakes are the
// interesting ones.
export function countsUpTo(most) {
  const powers = Math.max(1, Math.floor(Math.log10(most)));
  return {
    ticks: [0, ...Array.from({ length: powers }, (_, power) => 10 ** (power + 1))],
    position: (count) => Math.log1p(count) / Math.log1p(Math.max(most, 10)),
    format: (count) => (count < 10_000 ? count.toLocaleString("en") : compact.format(count)),
  };
}
