// One board game against an agent. `setup` (see setup.js) is the only state: each action changes
// it, and the board is then redrawn. A source, either the server or an exported table, supplies the
// legal moves, the result and the agent's moves.

import { Diagram, moveName } from "./diagram.js";
import { setOptions, setText } from "./dom.js";
import { keepingFocus } from "./input.js";
import { Lesson } from "./lesson.js";
import { other } from "./setup.js";
import { Task, pause } from "./task.js";
import { drawMoves, drawThoughts } from "./thoughts.js";

const [REPLAY_MILLISECONDS, EXTRA_TURN_MILLISECONDS] = [800, 400];
const DIFFICULTIES = { "": "Its own setting", 0: "No search", 10: "10 simulations", 100: "100 simulations", 600: "600 simulations", 2000: "2,000 simulations" };
const MARKUP = `
  <p class="status" role="status"></p>
  <div class="stage">
    <div class="board" role="group" aria-label="The board"></div>
    <div class="actions">
      <button type="button" name="again" class="primary">New game</button>
      <button type="button" name="undo">Undo</button>
      <button type="button" name="beat">Show me how to beat it</button>
    </div>
    <section class="lesson" aria-label="How to beat it">
      <p role="status"></p>
      <ol class="moves" aria-label="The game that beats it"></ol>
      <div class="actions">
        <button type="button" name="try" class="primary">Play it yourself</button>
        <button type="button" name="back">Back to my game</button>
      </div>
    </section>
  </div>
  <form class="controls">
    <p class="quiet key"></p>
    <fieldset class="choice">
      <legend>You play</legend>
      <label><input type="radio" name="seat" value="X"> X, first</label>
      <label><input type="radio" name="seat" value="O"> O, second</label>
    </fieldset>
    <label class="field">Difficulty <select name="simulations"></select></label>
    <label class="check"><input type="checkbox" name="best_move"> Hold it to its best moves</label>
    <label class="check"><input type="checkbox" name="thoughts"> Show what it thinks</label>
    <table class="thoughts"></table>
    <ol class="moves played" aria-label="The moves so far"></ol>
  </form>`;

export class Board {
  setup;
  /**
   * The source's latest reply. While `#isCurrent` is false it describes an older setup, so it is
   * drawn but accepts no move.
   */
  #view;
  #isCurrent = false;
  #lesson;
  /**
   * Counts the times that the opponent has been trained further, so that stale replies can be
   * recognised.
   */
  #agentVersion = 0;
  #task = new Task(() => this.#draw());
  #teaching = new Task(() => this.#draw());
  #node;
  #source;
  #remember;
  #diagram;

  /**
   * `remember` is called with each new setup before any request is sent, so that a reload loses no
   * move.
   */
  constructor(node, source, remember) {
    [this.#node, this.#source, this.#remember] = [node, source, remember];
    node.classList.add("play-area");
    node.innerHTML = MARKUP;
    this.#diagram = new Diagram(this.#find(".board"), (move) => this.#update({ moves: [...this.setup.moves, move] }));
    const form = this.#find("form");
    const changes = {
      seat: () => (this.mayLeave() ? this.#update({ seat: form.seat.value, moves: [] }) : this.#draw()),
      thoughts: () => this.#update({ thoughts: form.thoughts.checked }),
      simulations: () => this.changeOpponent({ simulations: form.simulations.value }),
      best_move: () => this.changeOpponent({ best_move: form.best_move.checked }),
    };
    const clicks = {
      again: () => this.mayLeave() && this.#update({ moves: [] }),
      undo: () => this.#update({ moves: this.setup.moves.slice(0, this.#lastOwnMove) }),
      beat: () => this.#teach(),
      try: () => this.mayLeave() && this.#update({ seat: this.#lesson.seat, moves: [] }),
      back: () => this.#update({}),
    };
    form.onchange = ({ target }) => changes[target.name]();
    form.onsubmit = () => false;
    for (const [name, click] of Object.entries(clicks)) this.#find(`[name=${name}]`).onclick = click;
    this.#draw();
  }

  /** Shows the game that `setup` describes, or hides the board if there is none. */
  open(setup) {
    this.#task.cancel();
    this.#teaching.cancel();
    [this.setup, this.#view, this.#lesson] = [setup, undefined, undefined];
    if (setup) this.#update({});
    else this.#draw();
  }

  /**
   * Changes the opponent or its settings. A game in progress continues, and a finished one
   * restarts.
   */
  changeOpponent(opponent) {
    this.#lesson = undefined;
    this.#update({ ...opponent, ...(this.#isOver && { moves: [] }) });
  }

  /** Asks again what the agent thinks. Call it after the agent has been trained further. */
  refresh() {
    this.#agentVersion++;
    if (this.#lesson) this.#lesson.isOld = true;
    if (this.#task.state === "idle") this.#task.run((signal) => this.#think(signal), { quiet: true });
    else this.#draw();
  }

  mayLeave() {
    return !this.setup || this.#isOver || this.#lastOwnMove < 0 || confirm("Leave this game unfinished?");
  }

  #find(selector) {
    return this.#node.querySelector(selector);
  }

  get #isOver() {
    return String(this.#view?.moves) === String(this.setup.moves) && !this.#view.to_move;
  }

  /**
   * The index of the person's last move, or -1. A move that the source has not confirmed yet must
   * be the person's.
   */
  get #lastOwnMove() {
    return this.setup.moves.findLastIndex((_, at) => (this.#view?.movers[at] ?? this.setup.seat) === this.setup.seat);
  }

  #update(changes) {
    this.#teaching.cancel();
    if (this.#lesson) this.#lesson.ply = null;
    this.#remember((this.setup = { ...this.setup, ...changes }));
    this.#isCurrent = false;
    this.#task.run((signal) => this.#catchUp(signal));
  }

  async #catchUp(signal) {
    const agentSeat = other(this.setup.seat);
    await this.#ask({}, signal);
    while (this.#view.to_move === agentSeat) {
      if (this.#view.movers.at(-1) === agentSeat) await pause(EXTRA_TURN_MILLISECONDS, signal);
      const shown = this.#lesson?.reply(this.setup);
      if (shown !== undefined) this.#remember((this.setup = { ...this.setup, moves: [...this.setup.moves, shown] }));
      await this.#ask(shown === undefined ? { agent_seat: agentSeat } : {}, signal);
    }
    await this.#think(signal);
  }

  async #think(signal) {
    for (let version; version !== this.#agentVersion && this.setup.thoughts && this.#view.to_move; ) {
      version = this.#agentVersion;
      await this.#ask({ thoughts: true }, signal);
    }
  }

  async #ask(question, signal) {
    this.#view = await this.#source.position(this.setup, question, signal);
    this.#isCurrent = true;
    if (question.agent_seat) this.#remember((this.setup = { ...this.setup, moves: this.#view.moves }));
    this.#draw();
  }

  async #teach() {
    this.#lesson = undefined;
    await this.#teaching.run(async (signal) => {
      const version = this.#agentVersion;
      const lesson = (this.#lesson = await Lesson.about(this.#source, this.setup, signal));
      lesson.isOld = version !== this.#agentVersion;
      lesson.ply = lesson.view ? 0 : null;
      this.#draw();
      this.#find(".lesson").scrollIntoView({ block: "nearest" });
      if (lesson.view) this.#find(".board").scrollIntoView({ block: "nearest" });
    });
    const lesson = this.#lesson;
    if (lesson?.ply === 0) this.#teaching.run((signal) => this.#replay(lesson, signal), { quiet: true });
  }

  async #replay(lesson, signal) {
    while (lesson.ply < lesson.view.moves.length) {
      await pause(REPLAY_MILLISECONDS, signal);
      lesson.ply++;
      this.#draw();
    }
  }

  get #status() {
    const { seat } = this.setup;
    const stalled = this.#task.state !== "busy";
    if (!this.#isCurrent) return stalled ? "The game is on hold." : "…";
    const { layout, moves, movers, to_move: toMove, winner } = this.#view;
    if (toMove === other(seat)) return stalled ? "The game is on hold: it is the agent's move." : "It is thinking…";
    const replies = moves.length - 1 - movers.lastIndexOf(seat);
    const played = replies > 1 ? `It made ${replies} moves. ` : replies ? `It played ${moveName(layout, other(seat), moves.at(-1))}. ` : "";
    if (toMove) return `${played}Your move, as ${seat}.${this.#lesson?.advice(this.setup) ?? ""}`;
    return played + (!winner ? "It is a draw." : winner === seat ? "You win." : "The agent wins.");
  }

  #draw() {
    this.#node.hidden = !this.setup;
    if (!this.setup) return;
    keepingFocus(this.#node, [".board button", "[name=again]"], () => {
      const [view, lesson] = [this.#view, this.#lesson];
      const isReplay = Number.isInteger(lesson?.ply);
      const open = this.#isCurrent && !isReplay && view.to_move === this.setup.seat;
      const options = open && this.setup.thoughts ? view.options : [];
      setText(this.#find(".status"), isReplay ? lesson.caption : this.#status);
      this.#drawControls();
      this.#drawLesson(isReplay);
      for (const part of [".board", ".thoughts", ".played"]) this.#find(part).hidden = !view;
      if (!view) return;
      const shown = isReplay ? { view: lesson.view, ply: lesson.ply } : { view, ply: view.moves.length };
      this.#diagram.draw({ ...shown, open, options, advised: open ? lesson?.nextMove(this.setup) : undefined });
      drawThoughts(this.#find(".thoughts"), view, options);
      drawMoves(this.#find(".played"), view, this.setup.seat);
    });
  }

  #drawControls() {
    const [setup, view, form] = [this.setup, this.#view, this.#find("form")];
    form.seat.value = setup.seat;
    [form.thoughts.checked, form.best_move.checked] = [setup.thoughts, setup.best_move];
    setOptions(form.simulations, DIFFICULTIES, setup.simulations);
    form.simulations.parentNode.hidden = !view?.searches;
    form.best_move.parentNode.hidden = !view?.at_random;
    setText(this.#find(".key"), view ? `${view.layout.aim} The agent plays ${this.#isCurrent ? `${view.plays}.` : "…"}` : "");
    this.#find("[name=undo]").disabled = this.#lastOwnMove < 0;
  }

  #drawLesson(isReplay) {
    const lesson = this.#lesson;
    this.#find(".lesson").hidden = !lesson;
    if (!lesson) return;
    setText(this.#find(".lesson p"), lesson.explanation);
    this.#find(".lesson ol").hidden = !lesson.view;
    this.#find(".lesson .actions").hidden = !isReplay;
    if (lesson.view) drawMoves(this.#find(".lesson ol"), lesson.view, lesson.seat, lesson.ply);
  }
}
