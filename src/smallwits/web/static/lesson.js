// A lesson is a game that beats the agent. It is replayed on the board without changing the
// person's game in progress.

import { moveName } from "./diagram.js";
import { other } from "./setup.js";
import { resultFor } from "./status.js";

export class Lesson {
  /** The number of moves replayed so far, or null while the board shows the person's own game. */
  ply = null;
  /** True if the agent has been trained further since this game was found. */
  isOld = false;
  advised = [];

  /**
   * The first argument is the server's Weakness. `view` describes the final position, if a winning
   * game was found.
   */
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
    if (!this.ply) return { headline: "Watch this game.", detail: `You are ${this.seat} in it.` };
    const [mover, move] = [movers[this.ply - 1], moves[this.ply - 1]];
    const played = `${mover === this.seat ? "You play" : "It plays"} ${moveName(layout, mover, move)}.`;
    if (this.ply < moves.length) return { headline: played, detail: `Move ${this.ply} of ${moves.length}.` };
    const ended = resultFor(this.seat, this.view);
    return { ...ended, headline: "That wins.", detail: `${played} ${ended.detail}` };
  }

  get explanation() {
    const sure = this.canHold ? " For a game that works every time, make it play only its favourite moves, and ask again." : "";
    return this.text + (this.isOld ? " It has learned since, so ask again." : sure);
  }

  /** The lesson's next move, or undefined once the person's game has left the lesson's. */
  nextMove({ seat, moves }) {
    const follows = seat === this.seat && moves.every((move, at) => move === this.view.moves[at]);
    return follows ? this.view.moves[moves.length] : undefined;
  }

  /**
   * The reply to force on the agent, when the lesson works only if its ties are broken as they were
   * shown.
   */
  reply(setup) {
    return this.byTies && !this.isOld ? this.nextMove(setup) : undefined;
  }

  advice(setup) {
    if (setup.seat !== this.seat) return "";
    const move = this.nextMove(setup);
    if (move === undefined) return "This game has gone another way than the one shown.";
    return `${this.isChancy || this.isOld ? "To follow that game" : "To win"}, play ${moveName(this.view.layout, this.seat, move)}.`;
  }
}
