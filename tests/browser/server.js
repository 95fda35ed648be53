// Starts the real program, on a free port of loopback and with nothing stored.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PROGRAM = resolve(process.env.PLAYGROUND_SERVER ?? join(ROOT, "target/debug/gridroute"));

export class Server {
  #child;

  /**
   * @param {import("node:child_process").ChildProcess} child
   * @param {string} url
   */
  constructor(child, url) {
    this.#child = child;
    this.url = url;
  }

  /** @param {string[]} flags */
  static async start(flags = []) {
    const cwd = mkdtempSync(join(tmpdir(), "gridroute-"));
    const child = spawn(PROGRAM, ["serve", "--listen", "127.0.0.1:0", "--store", "memory", ...flags], { cwd });
    child.on("exit", () => rmSync(cwd, { recursive: true, force: true }));
    let log = "";
    const url = await new Promise((found, failed) => {
      child.on("error", failed).on("close", () => failed(new Error(`the server stopped:\n${log}`)));
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on("line", (line) => {
          log += `${line}\n`;
          const address = line.match(/http:\/\/127\.0\.0\.1:\d+/);
          if (address) found(address[0]);
        });
      }
    });
    return new Server(child, url);
  }

  /**
   * A call that must succeed.
   * @param {string} method
   * @param {string} path
   * @param {unknown} [json]
   * @returns {Promise<any>}
   */
  async call(method, path, json) {
    const response = await fetch(this.url + path, { method, body: JSON.stringify(json) });
    const text = await response.text();
    assert.ok(response.ok, text);
    return text && JSON.parse(text);
  }

  /** @returns {Promise<string[]>} */
  async names() {
    const { maps } = await this.call("GET", "/maps");
    return maps.map((/** @type {{ name: string }} */ map) => map.name);
  }

  /**
   * @param {string} name
   * @returns {Promise<string[]>}
   */
  async rows(name) {
    return (await this.call("GET", `/maps/${name}/document`)).rows;
  }

  stop() {
    this.#child.kill("SIGKILL");
  }
}
