// Helpers that build elements. They insert text only as text nodes, so a run's name cannot inject
// HTML.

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

/**
 * Sets a node's text only if it has changed, so that a screen reader does not announce it again.
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A table row whose first cell is a heading. */
export const row = (heading, ...cells) =>
  element("tr", {}, element("th", { scope: "row" }, heading), ...cells.map((cell) => element("td", {}, cell)));

/**
 * Fills a <select> from `labels`, which maps value to label. If `chosen` is not among them it is
 * added, so that the box always shows the real choice.
 */
export function setOptions(select, labels, chosen = Object.keys(labels)[0]) {
  const entries = Object.entries(Object.hasOwn(labels, chosen) ? labels : { [chosen]: chosen, ...labels });
  const same = entries.length === select.length && entries.every(([value, label], at) => select[at].value === value && select[at].text === label);
  if (!same) select.replaceChildren(...entries.map(([value, label]) => new Option(label, value)));
  select.value = chosen;
}

export const agentLabels = (agents) => Object.fromEntries(agents.map(({ id, label }) => [id, label]));

export const defaultAgent = (agents) => agents.find((agent) => agent.is_default).id;
