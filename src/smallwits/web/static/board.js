// A board with its controls. The server says what is legal and who has won.

import { action, api } from "./api.js";
import { byId, element, pause, say } from "./dom.js";

const REPLAY_MILLISECONDS = 800;
const other = (seat) => (seat === "X" ? "O" : "X");

export class Board {
  /** Counts requests, so that a late answer cannot draw over a newer game. */
  #ticket = 0;
  #waiting = true;

  constructor(container, layout) {
    container.append(byId("board-template").content.cloneNode(true));
    this.layout = layout;
    this.find = (selector) => container.querySelector(selector);
    this.buttons = layout.moves.map((move, index) => {
      const button = element("button", { class: layout.kind, "aria-label": layout.place(move) });
      button.onclick = action(() => this.#move(move));
      button.onkeydown = (event) => {
        if (!(event.key in layout.arrows)) return;
        event.preventDefault();
        this.buttons[index + layout.arrows[event.key]]?.focus();
      };
      return button;
    });
    this.find(".board").append(...this.buttons);
    this.find(".board").classList.add(layout.game);
    this.find(".beat").hidden = Boolean(layout.large);
    for (const radio of container.querySelectorAll("[type=radio]")) {
      radio.name = container.id;
      radio.onchange = action(() => this.#play([]));
    }
    this.find("[type=checkbox]").onchange = this.find(".difficulty select").onchange = action(() => this.#refresh());
    this.find(".again").onclick = action(() => this.#play([]));
    this.find(".beat").onclick = action(() => this.#showHowToBeat());
  }

  get #seat() {
    return this.find("[type=radio]:checked").value;
  }

  get #opponent() {
    const { value } = this.find(".difficulty select");
    return { agent: this.agent, simulations: value ? Number(value) : null };
  }

  get #thinking() {
    return this.find("[type=checkbox]").checked;
  }

  /** Starts a game against this agent, unless it is the opponent already. */
  async face(agent) {
    if (agent === this.agent) return;
    this.agent = agent;
    await this.#play([]);
  }

  async #move(move) {
    if (this.#waiting || !this.position.legal.includes(move)) return;
    await this.#play([...this.position.moves, move]);
  }

  async #refresh() {
    if (this.position) this.#draw();
    if (!this.#waiting) await this.#fetch(this.#ticket, this.position.moves, null);
  }

  async #play(moves) {
    const ticket = ++this.#ticket;
    this.#waiting = true;
    try {
      if (this.layout.large) {
        say(this.find(".status"), "It is thinking…");
        if (!(await this.#fetch(ticket, moves, null, false))) return;
      }
      if (!(await this.#fetch(ticket, moves, other(this.#seat)))) return;
    } finally {
      if (ticket === this.#ticket) this.#waiting = !this.position;
    }
    const { winner, to_move: toMove, moves: played } = this.position;
    const reply = played.length > moves.length ? `It played ${this.layout.place(played.at(-1))}. ` : "";
    const result = !winner ? "It is a draw." : winner === this.#seat ? "You win." : "The agent wins.";
    say(this.find(".status"), reply + (toMove ? `Your move, as ${toMove}.` : result));
  }

  async #showHowToBeat() {
    const ticket = ++this.#ticket;
    const line = await this.#ask(ticket, "board/weakness", () => ({ ...this.#opponent, agent_seat: other(this.#seat) }));
    if (!line) return;
    const status = this.find(".status");
    this.#waiting = Boolean(line.agent_seat);
    if (!line.agent_seat) {
      say(status, `It cannot be beaten, in either seat, when it plays ${line.best_name}.`);
      return;
    }
    const winner = other(line.agent_seat);
    for (let length = 1; length <= line.moves.length; length++) {
      if (!(await this.#fetch(ticket, line.moves.slice(0, length), null))) return;
      const square = line.moves[length - 1];
      const mover = this.position.cells[square];
      say(status, `${mover === winner ? "You play" : "It plays"} ${mover} at ${this.layout.place(square)}.`);
      await pause(REPLAY_MILLISECONDS);
      if (ticket !== this.#ticket) return;
    }
    say(status, `That is the shortest way for ${winner} to beat ${line.best_name}.`);
  }

  /** Asks again if a setting changed during the wait. Gives nothing if a newer game has begun. */
  async #ask(ticket, path, request) {
    while (ticket === this.#ticket) {
      const sent = request();
      const answer = await api(path, sent);
      if (ticket === this.#ticket && JSON.stringify(sent) === JSON.stringify(request())) return answer;
    }
  }

  async #fetch(ticket, moves, agentSeat, withThoughts = true) {
    const position = await this.#ask(ticket, "board/position", () => ({
      ...this.#opponent,
      game: this.layout.game,
      moves,
      agent_seat: agentSeat,
      thoughts: withThoughts && (this.#thinking || !this.layout.large),
    }));
    if (!position) return false;
    this.position = position;
    this.#draw();
    return true;
  }

  #draw() {
    const { cells, options, legal, moves, plays, searches, score_name: scoreName, best_name: bestName } = this.position;
    const { layout } = this;
    layout.moves.forEach((move, index) => {
      const button = this.buttons[index];
      const thought = this.#thinking ? options.find((option) => option.move === move) : undefined;
      let label = `${layout.place(move)}: ${layout.draw(button, move, cells, thought)}`;
      if (thought) label += `, ${scoreName} ${thought.score}, ${thought.verdict}${thought.best ? `, ${bestName}` : ""}`;
      button.classList.toggle("best", Boolean(thought?.best));
      button.classList.toggle("latest", move === moves.at(-1));
      button.setAttribute("aria-label", label);
      button.setAttribute("aria-disabled", !legal.includes(move));
    });
    this.find(".difficulty").hidden = !searches;
    const key = ` Each ${layout.kind} shows its ${scoreName} for the player to move, above the result with perfect play. A frame marks ${bestName}.`;
    say(this.find(".key"), `The agent plays ${plays}.${this.#thinking ? key : ""}`);
  }
}
