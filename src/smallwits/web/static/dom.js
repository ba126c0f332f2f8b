// Text only ever goes in as text nodes, so a run's name cannot become markup.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Leaves equal text alone, so that a screen reader does not repeat it. */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A row of a table. Its first cell is its heading. */
export const row = (heading, ...cells) =>
  element("tr", {}, element("th", { scope: "row" }, heading), ...cells.map((cell) => element("td", {}, cell)));

/** `labels` is by value. A choice that is not among them is shown all the same, so that the box never misleads. */
export function offer(select, labels, chosen = Object.keys(labels)[0]) {
  const entries = Object.entries(Object.hasOwn(labels, chosen) ? labels : { [chosen]: chosen, ...labels });
  const same = entries.length === select.length && entries.every(([value, label], at) => select[at].value === value && select[at].text === label);
  if (!same) select.replaceChildren(...entries.map(([value, label]) => new Option(label, value)));
  select.value = chosen;
}

export const agentLabels = (agents) => Object.fromEntries(agents.map(({ id, label, summary }) => [id, summary ?? label]));
