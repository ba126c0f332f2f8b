// A finished game, stepped through move by move beside the solver's verdict on each.

import { moveName } from "./diagram.js";
import { plural } from "./dom.js";
import { other } from "./setup.js";

const RESULTS = { "win at once": "win", win: "win", draw: "draw", loss: "loss" };

export class Review {
  /** The number of moves shown on the board. */
  ply;

  /** `choices` holds, for each move of the game, every move that could have been made instead. */
  constructor(view, seat, choices) {
    this.steps = choices.map((options, at) => ({
      made: options.find(({ move }) => move === view.moves[at]),
      better: options.filter(({ optimal }) => optimal),
      who: view.movers[at] === seat ? "You" : "It",
    }));
    // Start at the person's first mistake, which is what they came to see.
    const first = this.steps.findIndex(({ made, who }) => who === "You" && !made.optimal);
    Object.assign(this, { view, seat, ply: 1 + Math.max(first, 0) });
  }

  static async of(source, setup, view, signal) {
    return new Review(view, setup.seat, await source.review(setup, signal));
  }

  get explanation() {
    const count = (player) => plural(this.steps.filter(({ made, who }) => who === player && !made.optimal).length, "mistake");
    const unsolved = this.steps.filter(({ made }) => !RESULTS[made.verdict]).length;
    if (unsolved === this.steps.length) return "This game is too large for the solver, so no move can be judged.";
    const gap = unsolved ? ` The solver could not judge ${plural(unsolved, "move")}.` : "";
    const doomed = this.steps[0].better[0].verdict === "loss" ? ` ${other(this.view.movers[0])} can always win this game.` : "";
    return `You made ${count("You")}, and it made ${count("It")}. A mistake gives up a win or a draw that perfect play would keep.${doomed}${gap}`;
  }

  get notes() {
    return this.steps.map(({ made }) => (made.optimal ? "" : "mistake"));
  }

  /** The moves to light up: those that were better than the one just shown. */
  get advised() {
    const { made, better } = this.steps[this.ply - 1] ?? {};
    return made?.optimal === false ? better.map(({ move }) => move) : [];
  }

  get caption() {
    if (!this.ply) return { headline: "The start of the game." };
    const { made, better, who } = this.steps[this.ply - 1];
    const name = ({ move }) => moveName(this.view.layout, this.view.movers[this.ply - 1], move);
    const played = `Move ${this.ply}: ${who.toLowerCase()} played ${name(made)}.`;
    if (!RESULTS[made.verdict]) return { headline: "Not judged.", detail: played };
    const outlook = `a ${RESULTS[made.verdict]} for ${who.toLowerCase()}`;
    if (made.optimal) return { headline: "No mistake.", detail: `${played} With perfect play from here, it is ${outlook}.` };
    return { headline: "A mistake.", detail: `${played} That is ${outlook}, where ${name(better[0])} was a ${RESULTS[better[0].verdict]}.` };
  }
}
