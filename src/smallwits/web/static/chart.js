import { shape } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [400, 200, 58, 392, 32, 176];
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/**
 * Draws a line chart. `series` maps each line's name to its [games, value] points. `scale` gives
 * the y axis's ticks, and maps a value to a height from 0 to 1.
 */
export function drawChart(figure, series, games, scale) {
  const x = (value) => LEFT + ((RIGHT - LEFT) * value) / Math.max(games, 1);
  const y = (value) => BOTTOM - (BOTTOM - TOP) * scale.position(value);
  const parts = scale.ticks.flatMap((tick) => [
    shape("line", { class: "grid", x1: LEFT, x2: RIGHT, y1: y(tick), y2: y(tick) }),
    shape("text", { x: LEFT - 6, y: y(tick) + 4, "text-anchor": "end" }, scale.format(tick)),
  ]);
  parts.push(
    shape("text", { x: LEFT, y: HEIGHT - 5 }, "0"),
    shape("text", { x: RIGHT, y: HEIGHT - 5, "text-anchor": "end" }, `${compact.format(games)} game${games === 1 ? "" : "s"}`),
  );
  const labels = Object.entries(series).map(([name, points], index) => {
    const style = `series series-${index}`;
    const label = points.length ? `${name} ${scale.format(points.at(-1)[1])}` : name;
    const left = 4 + index * 134;
    parts.push(
      shape("polyline", { class: style, points: points.map(([at, value]) => `${x(at)},${y(value)}`).join(" ") }),
      // Mark the latest point with a dot, since a line of one point would be invisible.
      ...points.slice(-1).map(([at, value]) => shape("circle", { class: style, cx: x(at), cy: y(value), r: 2 })),
      shape("line", { class: style, x1: left, x2: left + 20, y1: 11, y2: 11 }),
      shape("text", { x: left + 25, y: 15 }, label),
    );
    return label;
  });
  figure.querySelector("svg")?.remove();
  const description = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": labels.join(", ") };
  figure.append(shape("svg", description, ...parts));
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
    format: (count) => count.toLocaleString("en"),
  };
}
