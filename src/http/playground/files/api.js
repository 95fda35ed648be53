// The HTTP API. Addresses are relative, so that the page works behind a proxy's prefix.

/** @import { Call } from "./types.js" */

/** A refusal by the server, or a failure to reach it. */
export class Problem extends Error {
  /** @param {{ detail: string, code: string, status?: number, field?: string, line?: number, column?: number }} problem */
  constructor({ detail, code, status = 0, field, line, column }) {
    super(detail);
    this.code = code;
    this.status = status;
    const position = line ? `line ${line}${column ? `, column ${column}` : ""}` : "";
    this.place = position || field || "";
  }

  get needsKey() {
    return this.status === 401 || this.status === 403;
  }
}

let key = "";

/** @param {string} value */
export function useKey(value) {
  key = value.trim();
}

/** @param {string} name */
export const mapPath = (name) => `maps/${encodeURIComponent(name)}`;

/**
 * @typedef {{ json?: unknown, body?: BodyInit, headers?: Record<string, string>, signal?: AbortSignal }} Options
 */

/**
 * Sends a request and returns the answer's JSON, or throws a {@link Problem}.
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function send(method, path, options) {
  return JSON.parse((await sendForText(method, path, options)) || "null");
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 */
export async function sendForText(method, path, { json, body, headers = {}, signal } = {}) {
  if (!/^[ -~]*$/.test(key)) {
    throw new Problem({ code: "unauthorized", status: 401, detail: "An API key is plain ASCII text." });
  }
  let response, text;
  try {
    response = await fetch(path, {
      method,
      signal,
      cache: "no-store",
      body: json === undefined ? body : JSON.stringify(json),
      headers: {
        ...headers,
        ...(json !== undefined && { "Content-Type": "application/json" }),
        ...(key && { Authorization: `Bearer ${key}` }),
      },
    });
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    throw new Problem({ code: "offline", detail: "The server does not answer. Is it still running?" });
  }
  if (response.ok) return text;
  const { status, statusText } = response;
  const isProblem = response.headers.get("Content-Type")?.startsWith("application/problem+json");
  const fromProxy = { status, code: "http", detail: `The server answered ${status} ${statusText}` };
  throw new Problem(isProblem ? JSON.parse(text) : fromProxy);
}

/**
 * @param {unknown} error
 * @param {string} code
 */
export const hasCode = (error, code) => error instanceof Problem && error.code === code;

/**
 * The call as a shell command. The key is left to a variable, so that the command is safe to share.
 * @param {Call} call
 */
export function asCurl({ path, body }) {
  const quoted = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;
  const authorization = key ? ' -H "Authorization: Bearer $GRIDROUTE_KEY"' : "";
  return `curl ${quoted(new URL(path, location.href).href)}${authorization} -d ${quoted(JSON.stringify(body))}`;
}
