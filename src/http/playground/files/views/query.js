// What the views share: the agent's fields in a request, and the outcome of a refusal.

/** @import { Call, Outcome } from "../types.js" */
/** @import { Board } from "../map/board.js" */
import { Problem, send } from "../api.js";
import { duration } from "../format.js";
import { settings } from "../settings.js";

/** @typedef {{ board: Board, map: string, version: number, signal: AbortSignal }} Context */

/** @param {Board} board */
export const agentSize = (board) =>
  board.layout.isHex ? 1 : settings.size || (board.profiles.get(settings.profile)?.size ?? 1);

/**
 * A call with the map and the agent filled in. What is left at its default is left out.
 * @param {Context} context
 * @param {string} path
 * @param {Record<string, unknown>} fields
 * @returns {Call}
 */
export function callFor({ board, map, version }, path, fields) {
  const { profile, size, diagonal, even, draft } = settings;
  const isSquare = !board.layout.isHex;
  const freeTiles = board.tiles.filter((_, place) => board.prices[place] < Infinity);
  const body = {
    map,
    ...fields,
    ...(profile && { profile }),
    ...(isSquare && size > 0 && { size }),
    ...(isSquare && diagonal && { movement: { diagonal } }),
    ...(even && { terrain: Object.fromEntries(freeTiles.map((tile) => [tile, 1])) }),
    // Behind a load balancer, another replica may not have seen the last stroke yet.
    ...(draft && { min_version: version }),
  };
  return { path, body };
}

/**
 * Posts a call, and presents its answer or its refusal.
 * @template {{ elapsed_us: number }} Answer
 * @param {Context} context
 * @param {Call} call
 * @param {(answer: Answer) => Omit<Outcome, "call"> | Promise<Omit<Outcome, "call">>} present
 * @returns {Promise<Outcome>}
 */
export async function ask(context, call, present) {
  try {
    const answer = await send("POST", call.path, { json: call.body, signal: context.signal });
    const outcome = Object.assign(await present(answer), { call });
    outcome.facts.splice(1, 0, ["Time", duration(answer.elapsed_us)]);
    return outcome;
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    /** @type {Record<string, string>} */
    const verdicts = { unsupported: "Not supported here", index_not_ready: "No index yet", offline: "No answer" };
    return { call, problem, scene: {}, tone: "error", verdict: verdicts[problem.code] ?? "Refused", facts: [] };
  }
}
