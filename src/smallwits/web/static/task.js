// The one model of a request in flight: the latest wins, a long one shows, and a failed one says so.

import { byId, element } from "./dom.js";

const RETRY_MILLISECONDS = 2000;
const WAITS = [
  [700, "Working…"],
  [5000, "Still working. A first use compiles, and a large board is solved once; each can take a minute."],
];
const tasks = [];

export class Task {
  /** "idle", "busy", "refused" if the server said no, or "failed" if it is not known what it did. */
  state = "idle";
  #control = new AbortController();
  #timers = [];
  #notice = element("div", { class: "notice", role: "alert" });
  #draw;

  /** `draw` is called whenever the state changes. */
  constructor(draw = () => {}) {
    this.#draw = draw;
    byId("notices").append(this.#notice);
    tasks.push(this);
  }

  static cancelAll() {
    for (const task of tasks) task.cancel();
  }

  cancel() {
    this.#control.abort();
    for (const timer of this.#timers.splice(0)) clearTimeout(timer);
    this.#notice.replaceChildren();
    this.state = "idle";
  }

  /**
   * Ends any earlier work. Whatever `work` awaits must take its signal, and so throws if it comes too late.
   * Unless `once`, it must be safe to repeat. A `quiet` one may take its time unremarked.
   */
  async run(work, options = {}) {
    this.cancel();
    if (!options.quiet) this.#timers = WAITS.map(([delay, text]) => setTimeout(() => this.#tell("busy", text), delay));
    this.state = "busy";
    this.#draw();
    const { signal } = (this.#control = new AbortController());
    try {
      await work(signal);
      if (!signal.aborted) this.cancel();
    } catch (error) {
      if (!signal.aborted) this.#fail(error, !options.once && (() => this.run(work, options)));
    }
    if (this.state !== "busy") this.#draw();
  }

  #fail(error, retry) {
    if (error.status === undefined) reportError(error);
    this.cancel();
    this.state = error.status >= 400 && error.status < 500 ? "refused" : "failed";
    const again = this.state === "failed" && retry;
    const button = element("button", {}, again ? "Try again" : "Close");
    button.onclick = again || (() => this.#notice.replaceChildren());
    this.#tell("failed", `Error: ${error.message}`, button);
    if (retry && error.status === 0) this.#timers.push(setTimeout(retry, RETRY_MILLISECONDS));
  }

  #tell(kind, text, ...button) {
    this.#notice.dataset.kind = kind;
    this.#notice.replaceChildren(element("span", {}, text), ...button);
  }
}

export const pause = (milliseconds, signal) =>
  new Promise((resume) => setTimeout(resume, milliseconds)).then(() => signal.throwIfAborted());
