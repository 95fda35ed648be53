// The route view, and the comparison, which is the same for several algorithms.

/** @import { Call, Outcome, Route } from "../types.js" */
/** @import { Context } from "./query.js" */
import { titleOf } from "../algorithms.js";
import { drawRoute } from "../draw/marks.js";
import { amount, capitalised, count, words } from "../format.js";
import { settings } from "../settings.js";
import { meshScene } from "./mesh.js";
import { agentSize, ask, callFor } from "./query.js";
import { fetchTrace } from "./trace.js";

/** @type {Record<string, string>} */
const VERDICTS = {
  found: "Route found",
  partial: "As near as it gets",
  unreachable: "No route exists",
  start_blocked: "The start is blocked",
  goal_blocked: "The goal is blocked",
  obstructed: "The line is obstructed",
};

/** @param {Context} context */
export async function route(context) {
  const { algorithm, heuristic, weight, explored } = settings;
  const tuning = {
    ...(heuristic && ["astar", "greedy"].includes(algorithm) && { heuristic }),
    ...(weight > 1 && algorithm === "astar" && { weight }),
  };
  return [await run(context, algorithm, routeCall(context, algorithm, tuning), explored)];
}

/** @param {Context} context */
export async function compare(context) {
  // The calls are made up at once, but sent one by one, so that they do not slow each other down.
  const calls = settings.compare.map((algorithm) => ({ algorithm, call: routeCall(context, algorithm, {}) }));
  const outcomes = [];
  for (const { algorithm, call } of calls) outcomes.push(await run(context, algorithm, call, true));
  return outcomes;
}

/**
 * @param {Context} context
 * @param {string} algorithm
 * @param {Record<string, unknown>} tuning
 */
function routeCall(context, algorithm, tuning) {
  const { start, goal, smooth, partial } = settings;
  if (algorithm === "navmesh") return callFor(context, "navmesh/path", { start, goal, ...(partial && { partial }) });
  return callFor(context, "path", {
    start,
    goal,
    ...(algorithm !== "auto" && { algorithm }),
    ...tuning,
    ...(smooth && { smooth }),
    ...(partial && { partial }),
  });
}

/**
 * @param {Context} context
 * @param {string} algorithm
 * @param {Call} call
 * @param {boolean} wantsTrace
 * @returns {Promise<Outcome>}
 */
async function run(context, algorithm, call, wantsTrace) {
  const size = agentSize(context.board);
  const waypoints = Boolean(call.body.smooth) || algorithm === "theta" || algorithm === "navmesh";
  const outcome = await ask(context, call, async (/** @type {Route} */ route) => ({
    route,
    verdict: VERDICTS[route.status] ?? capitalised(words(route.status)),
    tone: route.status === "found" ? "good" : "bad",
    facts: [
      ["Cost", amount(route.cost)],
      ["Length", amount(route.length)],
      ["Expanded", count(route.expanded)],
      ["Algorithm", titleOf(route.algorithm) + (route.optimal && route.status === "found" ? ", optimal" : "")],
    ],
    scene: {
      ...(algorithm === "navmesh" && (await meshScene(context, call))),
      over(painter) {
        if (painter.played < (outcome.traced ?? 0)) return;
        drawRoute(painter, route.path, { linkSteps: route.link_steps, waypoints, size });
      },
    },
  }));
  outcome.algorithm = algorithm;

  const { route } = outcome;
  if (wantsTrace && route?.expanded && algorithm !== "navmesh" && !["index", "line"].includes(route.algorithm)) {
    outcome.trace = async (signal) => {
      const { scene, length } = await fetchTrace(context.board, call, route.algorithm, signal);
      Object.assign(outcome.scene, scene);
      outcome.traced = length;
      outcome.ramp = ["expanded first", "last"];
    };
  }
  return outcome;
}
