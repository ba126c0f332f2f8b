// The game that beats the agent. It is shown over the game in progress, which it leaves alone.

import { moveName } from "./diagram.js";
import { other } from "./setup.js";

export class Lesson {
  /** How far the replay has got, or null if the board shows the game in progress. */
  ply = null;
  /** Whether the agent has been trained since. */
  isOld = false;

  /** `view` is that of the game's end, if there is such a game. */
  constructor({ agent_seat: agentSeat, text, certain, by_ties: byTies }, view, isHeld) {
    const isChancy = !(certain || byTies);
    const canHold = isChancy && view?.at_random && !isHeld;
    Object.assign(this, { text, view, byTies, isChancy, canHold, seat: agentSeat && other(agentSeat) });
  }

  static async about(source, setup, signal) {
    const found = await source.weakness(setup, signal);
    const view = found.agent_seat && (await source.position({ ...setup, moves: found.moves }, {}, signal));
    return new Lesson(found, view, setup.best_move);
  }

  get caption() {
    const { layout, moves, movers } = this.view;
    if (!this.ply) return `You are ${this.seat} in this game.`;
    const [mover, move] = [movers[this.ply - 1], moves[this.ply - 1]];
    const end = this.ply === moves.length ? ` ${this.seat} wins.` : "";
    return `${mover === this.seat ? "You play" : "It plays"} ${moveName(layout, mover, move)}.${end}`;
  }

  get explanation() {
    const sure = this.canHold ? " For a game that works every time, hold it to its best moves and ask again." : "";
    return this.text + (this.isOld ? " It has learned since, so ask again." : sure);
  }

  /** The next move, for as long as the person's game follows this one. */
  nextMove({ seat, moves }) {
    const follows = seat === this.seat && moves.every((move, at) => move === this.view.moves[at]);
    return follows ? this.view.moves[moves.length] : undefined;
  }

  /** The agent's next move, if the game needs its ties to fall as they were shown. */
  reply(setup) {
    return this.byTies && !this.isOld ? this.nextMove(setup) : undefined;
  }

  advice(setup) {
    if (setup.seat !== this.seat) return "";
    const move = this.nextMove(setup);
    if (move === undefined) return " This is no longer the game that was shown.";
    return ` ${this.isChancy || this.isOld ? "To follow that game" : "To win"}, play ${moveName(this.view.layout, this.seat, move)}.`;
  }
}
