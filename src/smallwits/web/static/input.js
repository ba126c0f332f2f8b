// What the mouse and the keyboard do on every page.

const DOUBLE_CLICK = { milliseconds: 350, pixels: 24 };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let lastClick;

// The second half of a double click would land on whatever the first half brought there.
addEventListener(
  "click",
  (click) => {
    if (!click.detail || !click.target.closest("button")) return;
    const soon = lastClick && click.timeStamp - lastClick.timeStamp < DOUBLE_CLICK.milliseconds;
    if (soon && Math.hypot(click.x - lastClick.x, click.y - lastClick.y) < DOUBLE_CLICK.pixels) {
      click.stopPropagation();
      click.preventDefault();
    } else lastClick = click;
  },
  { capture: true },
);
addEventListener("keydown", (key) => key.repeat && key.key === "Enter" && key.preventDefault());

const buttonsIn = (group) => [...group.querySelectorAll("button:enabled")];

function centre(node) {
  const { x, y, width, height } = node.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/** Makes a group one stop for Tab. Each arrow goes to the nearest button that way. */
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

/** If `redraw` takes away the button that has the focus, the first that is usable of these `selectors` gets it. */
export function keepingFocus(container, selectors, redraw) {
  const focused = container.contains(document.activeElement) && document.activeElement;
  redraw();
  const isUsable = (node) => node.checkVisibility() && !node.disabled;
  if (focused && !isUsable(focused)) selectors.flatMap((it) => [...container.querySelectorAll(it)]).find(isUsable)?.focus();
}
