// Keeps the answers up to date with the settings, with one query in flight at a time.

/** @import { Outcome } from "../types.js" */
/** @import { Context } from "./query.js" */
import { settings } from "../settings.js";
import { report } from "../ui/notice.js";
import { workspace } from "../workspace.js";
import { flow, range } from "./areas.js";
import { compare, route } from "./routes.js";
import { sight, vision } from "./sight.js";

/** @typedef {"start" | "goal"} End */

/**
 * A click on the map moves the last of a view's `ends`.
 * @type {Record<string, { ends: End[], run: (context: Context) => Promise<Outcome[]> }>}
 */
export const VIEWS = {
  route: { ends: ["start", "goal"], run: route },
  compare: { ends: ["start", "goal"], run: compare },
  range: { ends: ["start"], run: range },
  flow: { ends: ["goal"], run: flow },
  vision: { ends: ["start"], run: vision },
  sight: { ends: ["start", "goal"], run: sight },
};

/** Traces up to this length keep up with a drag. Longer ones wait for a pause. */
const QUICK_TRACE = 40_000;
const PAUSE_MS = 250;

export class Runner {
  isRunning = false;
  #isOutdated = false;
  #queries = new AbortController();
  #longTraces = new AbortController();
  #show;
  #onBusy;

  /**
   * @param {(outcomes: Outcome[]) => void} show
   * @param {() => void} onBusy Called when `isRunning` changes.
   */
  constructor(show, onBusy) {
    this.#show = show;
    this.#onBusy = onBusy;
  }

  /** Asks again. The answer in flight is still shown, so that the route follows a drag. */
  update() {
    this.#isOutdated = true;
    this.#longTraces.abort();
    if (!this.isRunning) void this.#run();
  }

  /** Asks again, and drops the answer in flight, which is about something else. */
  restart() {
    this.#queries.abort();
    this.update();
  }

  async #run() {
    this.isRunning = true;
    this.#onBusy();
    while (this.#isOutdated) {
      this.#isOutdated = false;
      this.#queries = new AbortController();
      this.#longTraces = new AbortController();
      try {
        await this.#askOnce(this.#queries.signal, this.#longTraces.signal);
      } catch (error) {
        if (!this.#isOutdated) report(error, "The answer cannot be shown in full");
      }
    }
    this.isRunning = false;
    this.#onBusy();
  }

  /**
   * @param {AbortSignal} signal
   * @param {AbortSignal} longSignal
   */
  async #askOnce(signal, longSignal) {
    const { board, summary } = workspace;
    if (!board || !summary) return;
    const outcomes = await VIEWS[settings.view].run({ board, map: summary.name, version: summary.version, signal });
    const isQuick = (/** @type {Outcome} */ outcome) => (outcome.route?.expanded ?? 0) <= QUICK_TRACE;
    await Promise.all(outcomes.filter(isQuick).map((outcome) => outcome.trace?.(signal)));
    signal.throwIfAborted();
    this.#show(outcomes);

    for (const outcome of outcomes) {
      if (!outcome.trace || isQuick(outcome)) continue;
      longSignal.throwIfAborted();
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      await outcome.trace(longSignal);
      longSignal.throwIfAborted();
      this.#show(outcomes);
    }
  }
}
