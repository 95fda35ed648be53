// Painting. Strokes go to a short-lived fork, and only `saveAs` writes to any other map.

/** @import { Edit, Summary } from "../types.js" */
/** @import { Board } from "./board.js" */
import { Problem, hasCode, mapPath, send } from "../api.js";
import { DRAFT_PREFIX, fetchSummary, putMap } from "./library.js";

const TTL_S = 900;
const RENEW_AFTER_MS = (TTL_S / 3) * 1000;
const MAX_UNDO = 100;

/**
 * @typedef {object} DraftEvents
 * @property {(index: number) => void} onCell A cell of the board has changed.
 * @property {(source: Summary, fork: Summary) => void} onForked
 * @property {(fork: Summary) => void} onWritten
 * @property {(error: unknown) => void} onRefused The board now shows cells that the server lacks.
 */

export class Draft {
  /**
   * The fork that this page made. One that the address names is never painted on, but forked again:
   * a link could name any map.
   */
  #fork = "";
  /** @type {Edit[]} */
  #unsent = [];
  /** @type {Promise<void> | null} */
  #sending = null;
  /**
   * For each stroke, what its cells held before.
   * @type {Map<number, number>[]}
   */
  #strokes = [];
  #isNewStroke = true;
  #writtenAt = 0;
  #source;
  #events;

  /**
   * @param {string} source
   * @param {DraftEvents} events
   */
  constructor(source, events) {
    this.#source = source;
    this.#events = events;
  }

  get isSending() {
    return this.#sending !== null;
  }

  get canUndo() {
    return this.#strokes.length > 0;
  }

  beginStroke() {
    this.#isNewStroke = true;
  }

  /**
   * @param {Board} board
   * @param {Edit} edit
   */
  paint(board, edit) {
    let changed = false;
    board.apply(edit, (index, before) => {
      if (this.#isNewStroke) this.#strokes = [...this.#strokes.slice(1 - MAX_UNDO), new Map()];
      this.#isNewStroke = false;
      const stroke = this.#strokes[this.#strokes.length - 1];
      if (!stroke.has(index)) stroke.set(index, before);
      this.#events.onCell(index);
      changed = true;
    });
    if (changed) this.#send(edit);
  }

  /** @param {Board} board */
  undo(board) {
    this.#isNewStroke = true;
    for (const [index, before] of this.#strokes.pop() ?? []) {
      const edit = { at: board.pointAt(index), ...board.paintOf(before) };
      board.apply(edit, this.#events.onCell);
      this.#send(edit);
    }
  }

  /** For when the board is read afresh, and its tiles may be numbered in another order. */
  forgetStrokes() {
    this.#strokes = [];
    this.#isNewStroke = true;
  }

  /** @param {Edit} edit */
  #send(edit) {
    this.#unsent.push(edit);
    this.#sending ??= this.#flush();
  }

  async #flush() {
    try {
      await (this.#fork || this.#makeFork());
      while (this.#unsent.length > 0) await this.#patch(this.#unsent.splice(0));
      this.#sending = null;
    } catch (error) {
      [this.#unsent, this.#sending] = [[], null];
      this.#events.onRefused(error);
    }
  }

  async #makeFork() {
    const name = DRAFT_PREFIX + crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
    const source = await fetchSummary(this.#source);
    const fork = await send("POST", "maps", { json: { name, from: this.#source, ttl_s: TTL_S } });
    this.#fork = name;
    this.#events.onForked(source, fork);
  }

  /** @param {Edit[]} edits */
  async #patch(edits) {
    this.#writtenAt = Date.now();
    this.#events.onWritten(await send("PATCH", mapPath(this.#fork), { json: { edits } }));
  }

  /** Renews the time to live of the draft on the screen, when that is due. */
  async keepAlive() {
    if (this.#sending || Date.now() - this.#writtenAt < RENEW_AFTER_MS) return;
    if (this.#fork) return this.#patch([]);
    this.#writtenAt = Date.now();
    if (this.#source.startsWith(DRAFT_PREFIX)) await send("PATCH", mapPath(this.#source), { json: {} });
  }

  /**
   * @param {string} name
   * @param {{ replace: boolean, version?: number }} options With `version`, replaces only that one.
   */
  async saveAs(name, { replace, version }) {
    await this.#sending;
    const from = this.#fork || this.#source;
    if (!replace || !version) return putMap(name, { replace, json: { from } });
    try {
      const json = { from, ttl_s: (await fetchSummary(name)).ttl_s };
      return await putMap(name, { replace, json, headers: { "If-Match": `"${version}"` } });
    } catch (error) {
      if (!hasCode(error, "version_mismatch")) throw error;
      const detail = `${name} has changed since this draft was made. Save under another name to keep both.`;
      throw new Problem({ code: "version_mismatch", detail });
    }
  }

  async discard() {
    await this.#sending;
    // If this fails, the fork expires by itself.
    if (this.#fork) await send("DELETE", mapPath(this.#fork)).catch(() => {});
  }
}
