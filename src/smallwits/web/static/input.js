// Mouse and keyboard behaviour shared by all pages.

const DOUBLE_CLICK = { milliseconds: 350, pixels: 24 };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SETTLE_MILLISECONDS = 700;
let lastClick;

// Ignore the second click of a double click, which would hit whatever button the first click put
// under the pointer.
addEventListener(
  "click",
  (click) => {
    if (!click.detail || !click.target.closest("button:not([data-repeats])")) return;
    const soon = lastClick && click.timeStamp - lastClick.timeStamp < DOUBLE_CLICK.milliseconds;
    if (soon && Math.hypot(click.x - lastClick.x, click.y - lastClick.y) < DOUBLE_CLICK.pixels) {
      click.stopPropagation();
      click.preventDefault();
    } else lastClick = click;
  },
  { capture: true },
);
addEventListener("keydown", (key) => key.repeat && key.key === "Enter" && key.preventDefault());

/**
 * Calls `change` once a list has settled. The arrow keys change it at every entry on the way, and
 * an entry may take a minute to load.
 */
export function whenSettled(select, change) {
  let timer;
  let delay = 0;
  select.onkeydown = () => (delay = SETTLE_MILLISECONDS);
  select.onpointerdown = () => (delay = 0);
  select.onchange = () => {
    clearTimeout(timer);
    if (delay) timer = setTimeout(() => select.checkVisibility() && change(), delay);
    else change();
  };
}

const buttonsIn = (group) => [...group.querySelectorAll("button:enabled")];

function centre(node) {
  const { x, y, width, height } = node.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/**
 * Makes a group of buttons a single Tab stop, within which each arrow key moves to the nearest
 * button in its direction.
 */
export function useArrows(group) {
  group.addEventListener("focusin", ({ target }) => {
    for (const button of buttonsIn(group)) button.tabIndex = button === target ? 0 : -1;
  });
  group.addEventListener("keydown", (key) => {
    if (!(key.key in ARROWS) || key.altKey) return;
    key.preventDefault();
    const [[right, down], [fromX, fromY]] = [ARROWS[key.key], centre(key.target)];
    const ahead = buttonsIn(group).flatMap((button) => {
      const [x, y] = centre(button);
      const along = (x - fromX) * right + (y - fromY) * down;
      const aside = Math.abs((x - fromX) * down + (y - fromY) * right);
      return along > 10 ? [{ button, distance: along + 1.2 * aside + (down ? 0 : 5 * aside) }] : [];
    });
    ahead.sort((a, b) => a.distance - b.distance)[0]?.button.focus();
  });
}

/**
 * Runs `redraw`. If that hides or disables the focused button, the focus moves to the first usable
 * match of `selectors`.
 */
export function keepingFocus(container, selectors, redraw) {
  const focused = container.contains(document.activeElement) && document.activeElement;
  redraw();
  const isUsable = (node) => node.checkVisibility() && !node.disabled;
  if (focused && !isUsable(focused)) selectors.flatMap((it) => [...container.querySelectorAll(it)]).find(isUsable)?.focus();
}
