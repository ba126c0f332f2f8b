// A tic-tac-toe board with its controls. The server says what is legal and who has won.

import { action, api } from "./api.js";
import { byId, element, pause, say } from "./dom.js";

const REPLAY_MILLISECONDS = 800;
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -3, ArrowDown: 3 };
const other = (seat) => (seat === "X" ? "O" : "X");
const place = (square) => `row ${Math.floor(square / 3) + 1}, column ${(square % 3) + 1}`;

export class Board {
  /** Counts requests, so that a late answer cannot draw over a newer game. */
  #ticket = 0;
  #waiting = true;

  constructor(container) {
    container.append(byId("board-template").content.cloneNode(true));
    this.find = (selector) => container.querySelector(selector);
    this.squares = Array.from({ length: 9 }, (_, square) => {
      const button = element("button", { class: "square", "aria-label": place(square) });
      button.onclick = action(() => this.#move(square));
      button.onkeydown = (event) => {
        if (!(event.key in ARROWS)) return;
        event.preventDefault();
        this.squares[square + ARROWS[event.key]]?.focus();
      };
      return button;
    });
    this.find(".board").append(...this.squares);
    for (const radio of container.querySelectorAll("[type=radio]")) {
      radio.name = container.id;
      radio.onchange = action(() => this.#play([]));
    }
    this.find("[type=checkbox]").onchange = () => this.position && this.#draw();
    this.find(".again").onclick = action(() => this.#play([]));
    this.find(".beat").onclick = action(() => this.#showHowToBeat());
  }

  get #seat() {
    return this.find("[type=radio]:checked").value;
  }

  /** Starts a game against this agent, unless it is the opponent already. */
  async face(agent) {
    if (agent === this.agent) return;
    this.agent = agent;
    await this.#play([]);
  }

  async #move(square) {
    if (this.#waiting || !this.position.options.some(({ move }) => move === square)) return;
    await this.#play([...this.position.moves, square]);
  }

  async #play(moves) {
    const ticket = ++this.#ticket;
    this.#waiting = true;
    try {
      if (!(await this.#fetch(ticket, moves, other(this.#seat)))) return;
    } finally {
      if (ticket === this.#ticket) this.#waiting = !this.position;
    }
    const { winner, to_move: toMove, moves: played } = this.position;
    const reply = played.length > moves.length ? `It played ${place(played.at(-1))}. ` : "";
    const result = !winner ? "It is a draw." : winner === this.#seat ? "You win." : "The agent wins.";
    say(this.find(".status"), reply + (toMove ? `Your move, as ${toMove}.` : result));
  }

  async #showHowToBeat() {
    const ticket = ++this.#ticket;
    const line = await api("board/weakness", { agent: this.agent, agent_seat: other(this.#seat) });
    if (ticket !== this.#ticket) return;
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
      say(status, `${mover === winner ? "You play" : "It plays"} ${mover} at ${place(square)}.`);
      await pause(REPLAY_MILLISECONDS);
      if (ticket !== this.#ticket) return;
    }
    say(status, `That is the shortest way for ${winner} to beat ${line.best_name}.`);
  }

  async #fetch(ticket, moves, agentSeat) {
    const position = await api("board/position", { agent: this.agent, moves, agent_seat: agentSeat });
    if (ticket !== this.#ticket) return false;
    this.position = position;
    this.#draw();
    return true;
  }

  #draw() {
    const { cells, options, moves, plays, score_name: scoreName, best_name: bestName } = this.position;
    const thinking = this.find("[type=checkbox]").checked;
    this.squares.forEach((button, square) => {
      const option = options.find(({ move }) => move === square);
      const thought = thinking ? option : undefined;
      let label = `${place(square)}: ${cells[square] || "empty"}`;
      if (thought) {
        label += `, ${scoreName} ${thought.score}, ${thought.verdict}${thought.best ? `, ${bestName}` : ""}`;
        button.replaceChildren(thought.score, element("small", {}, thought.verdict));
      } else {
        button.replaceChildren(cells[square]);
      }
      button.dataset.mark = cells[square];
      button.classList.toggle("best", Boolean(thought?.best));
      button.classList.toggle("latest", square === moves.at(-1));
      button.setAttribute("aria-label", label);
      button.setAttribute("aria-disabled", !option);
    });
    const key = ` Each square shows its ${scoreName} for the player to move, above the result with perfect play. A frame marks ${bestName}.`;
    say(this.find(".key"), `The agent plays ${plays}.${thinking ? key : ""}`);
  }
}
