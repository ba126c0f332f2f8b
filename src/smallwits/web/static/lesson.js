// The game that beats the agent. It is shown over the game in progress, which it leaves alone.

import { moveName } from "./diagram.js";
import { other } from "./setup.js";

export class Lesson {
  /** How far the replay has got, or null if the board shows the game in progress. */
  ply = null;

  /** `view` is that of the game's end, if there is such a game. */
  constructor({ agent_seat: agentSeat, text }, view) {
    Object.assign(this, { text, view, seat: agentSeat && other(agentSeat) });
  }

  static async about(source, setup, signal) {
    const found = await source.weakness(setup, signal);
    return new Lesson(found, found.agent_seat && (await source.position({ ...setup, moves: found.moves }, {}, signal)));
  }

  get caption() {
    const { layout, moves, movers } = this.view;
    if (!this.ply) return `You are ${this.seat} in this game.`;
    const [mover, move] = [movers[this.ply - 1], moves[this.ply - 1]];
    const end = this.ply === moves.length ? ` ${this.seat} wins.` : "";
    return `${mover === this.seat ? "You play" : "It plays"} ${moveName(layout, mover, move)}.${end}`;
  }

  /** The person's next move, for as long as their game follows this one. */
  advice({ seat, moves }) {
    const follows = seat === this.seat && moves.every((move, at) => move === this.view.moves[at]);
    return follows ? ` To win, play ${moveName(this.view.layout, seat, this.view.moves[moves.length])}.` : "";
  }
}
