// Draws any board from the list of places that the server sends, and turns clicks into moves.
// Nothing here is specific to a game.

import { element } from "./dom.js";
import { useArrows } from "./input.js";

const TAKEN = "?";

/**
 * Each place's mark after `ply` moves. A place marked TAKEN gets the mark of the player whose move
 * took it.
 */
export function marksAt({ frames, movers }, ply) {
  const firstMover = (place) => movers[frames.findIndex((frame) => frame[place] === TAKEN) - 1];
  return [...frames[ply]].map((mark, place) => (mark === TAKEN ? firstMover(place) : mark.replace(".", "")));
}

/**
 * The page calls a move's probability "preference", because next to a verdict "chance" would be
 * read as the chance of that result.
 */
export const scoreName = (view) => (view.score_name === "chance" ? "preference" : view.score_name);

/** A score such as 0.25 needs its name beside it, and one such as "sees a win" does not. */
const named = (view, score) => (/\d/.test(score) ? `${scoreName(view)} ${score}` : score);

export function moveName({ places, presses }, mover, move) {
  return presses[mover][move]?.map((place) => places[place].name).join(" to ") ?? String(move);
}

export class Diagram {
  #node;
  #onMove;
  #shown;
  #layout;
  #places;
  /**
   * The places pressed so far, for a move that takes several presses, such as a pawn and its
   * target.
   */
  #picked = [];

  constructor(node, onMove) {
    [this.#node, this.#onMove] = [node, onMove];
    useArrows(node);
    node.addEventListener("keydown", ({ key }) => key === "Escape" && this.#picked.length && this.#press(this.#picked.at(-1)));
  }

  /**
   * `shown` holds the source's reply (`view`), the number of moves to draw (`ply`), whether the
   * person may move (`open`), the agent's thoughts (`options`) and the moves to highlight
   * (`advised`).
   */
  draw(shown) {
    const { view, ply, open } = (this.#shown = shown);
    if (!open) this.#picked = [];
    if (JSON.stringify(view.layout) !== this.#layout) this.#build(view.layout);
    if (view.layout.places.length) this.#drawPlaces();
    else this.#drawText(view.frames[ply]);
  }

  #build(layout) {
    const { places, presses } = layout;
    const pressed = new Set(Object.values(presses).flatMap(Object.values).flat());
    const width = Math.max(...places.map((place) => place.x + place.width));
    const height = Math.max(...places.map((place) => place.y + place.height));
    const percent = (length, whole) => `${(100 * length) / whole}%`;
    this.#layout = JSON.stringify(layout);
    this.#places = places.map((place, index) => {
      const node = element(pressed.has(index) ? "button" : "span", { class: `place ${place.shape}` });
      if (pressed.has(index)) node.onclick = () => this.#press(index);
      else node.setAttribute("role", "img");
      Object.assign(node.style, {
        left: percent(place.x, width),
        top: percent(place.y, height),
        width: percent(place.width, width),
        height: percent(place.height, height),
      });
      return node;
    });
    const board = element("div", { class: "places" }, ...this.#places);
    board.classList.toggle("line-loses", layout.line_loses);
    board.style.setProperty("--ratio", width / height);
    this.#node.replaceChildren(...(places.length ? [board] : [element("pre"), element("div", { class: "actions" })]));
  }

  /** The legal moves whose presses begin with `start`, each with its full list of places. */
  #paths(start) {
    const { view, open } = this.#shown;
    const paths = (open ? view.legal : []).map((move) => ({ move, places: view.layout.presses[view.to_move][move] }));
    return paths.filter(({ places }) => start.every((place, at) => places[at] === place));
  }

  #press(place) {
    const starts = this.#picked.includes(place) ? [] : [[...this.#picked, place], [place]];
    this.#picked = starts.find((start) => this.#paths(start).length) ?? [];
    const whole = this.#paths(this.#picked).find(({ places }) => places.length === this.#picked.length);
    if (whole) this.#onMove(whole.move);
    else this.#drawPlaces();
  }

  #drawPlaces() {
    const { view, ply, open, options, advised } = this.#shown;
    const [marks, before] = [marksAt(view, ply), marksAt(view, Math.max(ply - 1, 0))];
    const winning = (ply === view.moves.length && view.ending?.places) || [];
    // Advice is for the person's next move, or in a replay for the move just shown.
    const advisedPresses = view.layout.presses[open ? view.to_move : view.movers[ply - 1]];
    const next = this.#paths(this.#picked).map(({ places }) => places[this.#picked.length]);
    const first = this.#paths([]).map(({ places }) => places[0]);
    const thoughts = new Map(options.map((option) => [String(view.layout.presses[view.to_move][option.move]), option]));
    this.#places.forEach((node, index) => {
      const { name, mark: fixed } = view.layout.places[index];
      const [mark, thought] = [marks[index] ?? fixed, thoughts.get(String([...this.#picked, index]))];
      const classes = {
        latest: marks[index] !== before[index],
        winning: winning.includes(index),
        best: Boolean(thought?.best),
        advised: advised.some((move) => advisedPresses[move].includes(index)),
        picked: this.#picked.includes(index),
        target: this.#picked.length > 0 && next.includes(index),
      };
      for (const [flag, isOn] of Object.entries(classes)) node.classList.toggle(flag, isOn);
      node.dataset.mark = mark;
      node.replaceChildren(element("span", { class: "mark" }, mark), ...(thought ? [this.#thought(thought)] : []));
      const words = [mark, thought && `${named(view, thought.score)}, ${thought.outlook}`, classes.picked && "chosen"];
      node.setAttribute("aria-label", [name, ...words.filter(Boolean)].join(", "));
      if (node.onclick) node.setAttribute("aria-disabled", !next.includes(index) && !first.includes(index));
      else node.setAttribute("aria-hidden", !(name && mark));
    });
  }

  /**
   * The agent's score and the solver's verdict for one place. board.css hides what does not fit.
   */
  #thought({ score, verdict }) {
    const figure = element("span", { class: "figure" }, named(this.#shown.view, score));
    return element("span", { class: "thought" }, figure, element("b", {}, verdict.replace(" at once", "").replace("unsolved", "?")));
  }

  #drawText(text) {
    const { view, ply, open, advised } = this.#shown;
    const [drawing, choices] = this.#node.children;
    const legal = ply === view.moves.length ? view.legal : [];
    drawing.textContent = text;
    if (String(legal) !== choices.dataset.legal) choices.replaceChildren(...legal.map((move) => element("button", {}, String(move))));
    choices.dataset.legal = legal;
    legal.forEach((move, at) => {
      choices.children[at].setAttribute("aria-disabled", !open);
      choices.children[at].classList.toggle("primary", advised.includes(move));
      choices.children[at].onclick = () => open && this.#onMove(move);
    });
  }
}
