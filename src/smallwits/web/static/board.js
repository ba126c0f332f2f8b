// One board game against an agent. `setup` (see setup.js) is the only state: each action changes
// it, and the board is then redrawn. A source, either the server or an exported table, supplies the
// legal moves, the result and the agent's moves.

import { Diagram, moveName } from "./diagram.js";
import { setOptions, setText } from "./dom.js";
import { keepingFocus } from "./input.js";
import { Lesson } from "./lesson.js";
import { Review } from "./review.js";
import { other } from "./setup.js";
import { drawStatus, resultFor } from "./status.js";
import { Task, pause } from "./task.js";
import { drawMoves, drawScore, drawThoughts } from "./thoughts.js";

const [REPLAY_MILLISECONDS, EXTRA_TURN_MILLISECONDS] = [800, 400];
/** By the number of simulations that the agent runs for each move. */
const DIFFICULTIES = { "": "Normal", 0: "Easiest: no thinking ahead", 10: "Easy", 100: "Medium", 600: "Hard", 2000: "Hardest" };
const MARKUP = `
  <p class="status banner" role="status"></p>
  <div class="table">
    <div class="stage">
      <p class="aim"></p>
      <p class="score"></p>
      <div class="board" role="group" aria-label="The board"></div>
      <div class="actions">
        <button type="button" name="again" class="primary">New game</button>
        <button type="button" name="undo">Undo</button>
        <button type="button" name="review">Review this game</button>
        <button type="button" name="beat">Show me how to beat it</button>
      </div>
    </div>
    <div class="sidebar">
      <section class="aside" aria-label="The lesson or the review">
        <div class="actions">
          <button type="button" name="try" class="primary">Play it yourself</button>
          <button type="button" name="previous" data-repeats aria-label="Previous move">←</button>
          <button type="button" name="next" data-repeats aria-label="Next move">→</button>
          <button type="button" name="close"></button>
        </div>
        <p role="status"></p>
        <ol class="moves" aria-label="Its moves"></ol>
      </section>
      <details class="rules"><summary>How to play</summary><p></p></details>
      <form class="controls">
        <fieldset class="choice">
          <legend>Start a game as</legend>
          <label><input type="radio" name="seat" value="X"> X, first</label>
          <label><input type="radio" name="seat" value="O"> O, second</label>
        </fieldset>
        <label class="field">Difficulty <select name="simulations"></select></label>
        <label class="check"><input type="checkbox" name="best_move"> Make it play only its favourite moves</label>
        <label class="check"><input type="checkbox" name="thoughts"> Show what it thinks</label>
        <table class="thoughts"></table>
        <ol class="moves played" aria-label="The moves so far"></ol>
      </form>
    </div>
  </div>`;

export class Board {
  setup;
  /**
   * The source's latest reply. While `#isCurrent` is false it describes an older setup, so it is
   * drawn but accepts no move.
   */
  #view;
  #isCurrent = false;
  /** At most one of these two is open. */
  #lesson;
  #review;
  /**
   * Counts the times that the opponent has been trained further, so that stale replies can be
   * recognised.
   */
  #agentVersion = 0;
  /** The moves of a game that had ended before the opponent was changed. */
  #earlierGame;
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
    node.classList.add("play-area", "flow");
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
      try: () => this.mayLeave() && this.#followLesson(),
      review: () => this.#startReview(),
      previous: () => this.#step(-1),
      next: () => this.#step(1),
      close: () => {
        this.#closeAside();
        this.#update({});
      },
    };
    form.onchange = ({ target }) => changes[target.name]();
    form.onsubmit = () => false;
    for (const [name, click] of Object.entries(clicks)) this.#find(`[name=${name}]`).onclick = click;
    this.#draw();
  }

  /** Shows the game that `setup` describes, or hides the board if there is none. */
  open(setup) {
    this.#task.cancel();
    this.#closeAside();
    [this.setup, this.#view] = [setup, undefined];
    if (setup) this.#update({});
    else this.#draw();
  }

  /** Changes the opponent or its settings, and closes any lesson. The game stays as it is. */
  changeOpponent(opponent) {
    this.#closeAside();
    if (this.#isOver) this.#earlierGame = this.setup.moves;
    this.#update(opponent);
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

  get #isEarlierGame() {
    return this.setup.moves === this.#earlierGame;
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
    if (this.#replayed) this.#closeAside();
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
    this.#closeAside();
    await this.#teaching.run(async (signal) => {
      const version = this.#agentVersion;
      const lesson = (this.#lesson = await Lesson.about(this.#source, this.setup, signal));
      lesson.isOld = version !== this.#agentVersion;
      lesson.ply = lesson.view ? 0 : null;
      this.#showAside();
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

  #followLesson() {
    this.#lesson.ply = null;
    this.#update({ seat: this.#lesson.seat, moves: [] });
  }

  #closeAside() {
    this.#teaching.cancel();
    this.#lesson = this.#review = undefined;
  }

  #startReview() {
    this.#closeAside();
    this.#teaching.run(async (signal) => {
      this.#review = await Review.of(this.#source, this.setup, this.#view, signal);
      this.#showAside();
    });
  }

  /** The lesson or the review, while the board shows its moves and not the person's own game. */
  get #replayed() {
    return this.#review ?? (Number.isInteger(this.#lesson?.ply) ? this.#lesson : undefined);
  }

  #step(moves) {
    this.#teaching.cancel();
    this.#replayed.ply += moves;
    this.#draw();
  }

  /** On a phone it lies below the board. Its buttons come into view, and the board stays there. */
  #showAside() {
    this.#draw();
    this.#find(this.#replayed ? ".aside .actions" : ".aside").scrollIntoView({ block: "nearest" });
    if (this.#replayed) this.#find(".board").scrollIntoView({ block: "nearest" });
  }

  get #status() {
    const { seat } = this.setup;
    const stalled = this.#task.state !== "busy";
    if (!this.#isCurrent) return { headline: stalled ? "The game is on hold." : "…" };
    if (this.#isEarlierGame) return { headline: "Ready for a new game.", detail: "The one on the board was against your last opponent." };
    const { layout, moves, movers, to_move: toMove } = this.#view;
    if (toMove === other(seat)) return { headline: stalled ? "The game is on hold: it is the agent's move." : "It is thinking…" };
    const replies = moves.length - 1 - movers.lastIndexOf(seat);
    const again = toMove && moves.length ? layout.extra_turn : "";
    const played = replies > 1 ? `It made ${replies} moves.` : replies ? `It played ${moveName(layout, other(seat), moves.at(-1))}.` : again;
    const status = toMove ? { headline: `Your move, as ${seat}.`, detail: this.#lesson?.advice(this.setup) } : resultFor(seat, this.#view);
    return { ...status, detail: [played, status.detail].filter(Boolean).join(" ") };
  }

  #draw() {
    this.#node.hidden = !this.setup;
    if (!this.setup) return;
    keepingFocus(this.#node, [".aside [name=previous]", ".aside [name=next]", ".board button", "[name=again]"], () => {
      const [view, replayed, { seat }] = [this.#view, this.#replayed, this.setup];
      const open = this.#isCurrent && !replayed && view.to_move === seat;
      const options = open && this.setup.thoughts ? view.options : [];
      drawStatus(this.#find(".status"), replayed?.caption ?? this.#status);
      this.#drawControls();
      this.#drawAside();
      for (const part of [".board", ".score", ".thoughts"]) this.#find(part).hidden = !view;
      this.#find(".played").hidden = !view || Boolean(replayed);
      if (!view) return;
      const shown = replayed ?? { view, seat, ply: view.moves.length };
      const advised = open ? [this.#lesson?.nextMove(this.setup)].filter(Number.isInteger) : (replayed?.advised ?? []);
      this.#diagram.draw({ view: shown.view, ply: shown.ply, open, options, advised });
      drawScore(this.#find(".score"), shown);
      drawThoughts(this.#find(".thoughts"), view, options);
      drawMoves(this.#find(".played"), { view, seat });
    });
  }

  #drawControls() {
    const [setup, view, form] = [this.setup, this.#view, this.#find("form")];
    form.seat.value = (this.#replayed ?? setup).seat;
    [form.thoughts.checked, form.best_move.checked] = [setup.thoughts, setup.best_move];
    setOptions(form.simulations, DIFFICULTIES, setup.simulations);
    form.simulations.parentNode.hidden = !view?.searches;
    form.best_move.parentNode.hidden = !view?.at_random;
    setText(this.#find(".aim"), view?.layout.aim ?? "");
    setText(this.#find(".rules p"), view?.layout.rules ?? "");
    this.#find(".rules").hidden = !view?.layout.rules;
    this.#find("[name=undo]").disabled = this.#lastOwnMove < 0 || Boolean(this.#replayed);
    this.#find("[name=review]").hidden = !this.#isOver || Boolean(this.#review);
  }

  #drawAside() {
    const [aside, replayed] = [this.#review ?? this.#lesson, this.#replayed];
    const [previous, next, yourself, close] = ["previous", "next", "try", "close"].map((name) => this.#find(`[name=${name}]`));
    this.#find(".aside").hidden = !aside;
    if (!aside) return;
    setText(this.#find(".aside p"), aside.explanation);
    setText(close, replayed ? "Back to my game" : "Close");
    yourself.hidden = !replayed || aside === this.#review;
    previous.hidden = next.hidden = !replayed;
    [previous.disabled, next.disabled] = [!aside.ply, aside.ply === aside.view?.moves?.length];
    this.#find(".aside ol").hidden = !replayed;
    if (replayed) drawMoves(this.#find(".aside ol"), replayed);
  }
}
