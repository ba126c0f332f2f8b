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

const KINDS = { untrained: "Untrained", "built-in": "Built in", run: "Saved runs" };

/** Keeps the current choice if it is still there. */
export function listAgents(select, agents, fallback) {
  const chosen = select.value;
  const groups = Object.entries(KINDS).map(([kind, label]) => {
    const members = agents.filter((agent) => agent.kind === kind);
    return element("optgroup", { label }, ...members.map(({ id, label }) => new Option(label, id)));
  });
  select.replaceChildren(...groups.filter((group) => group.children.length));
  select.value = agents.some(({ id }) => id === chosen) ? chosen : fallback;
}

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
