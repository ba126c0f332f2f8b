// Every request runs in a Task. A Task cancels its previous request when a new one starts, shows a
// notice during a long wait, and reports failures.

import { byId, element } from "./dom.js";

const RETRY_MILLISECONDS = 2000;
const WAITS = [
  [700, "Working…"],
  [3000, "Still working. A first use compiles, and a large board is solved once; each can take a minute."],
];
const tasks = [];

export class Task {
  /**
   * "idle", "busy", "refused" after a 4xx reply, or "failed" when it is unknown whether the server
   * acted.
   */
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
   * Cancels any earlier work and runs `work(signal)`. Everything that `work` awaits must take the
   * signal, so that a late reply throws instead of being applied.
   * Failed work may be retried unless `options.once` is set. `options.quiet` hides the notice about
   * a long wait.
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
