// All that the user has chosen. The address holds it, so a link shows another person the same picture.

/** @import { Point } from "./types.js" */
import { ALGORITHMS } from "./algorithms.js";

const DEFAULTS = {
  map: "",
  /** The fork that holds what was painted, and the version of `map` that it was made from. */
  draft: "",
  base: 0,
  view: "route",
  start: /** @type {Point | null} */ (null),
  goal: /** @type {Point | null} */ (null),
  algorithm: "auto",
  compare: ["dijkstra", "greedy", "astar", "jps"],
  heuristic: "",
  weight: 1,
  smooth: false,
  partial: false,
  explored: false,
  /** Zero leaves these three to the map. */
  budget: 0,
  radius: 0,
  size: 0,
  diagonal: "",
  profile: "",
  even: false,
  floor: 0,
  /** Centre and pixels a cell; `null` fits the map to its pane. */
  camera: /** @type {number[] | null} */ (null),
};

/** @typedef {typeof DEFAULTS} Settings */
/** @typedef {keyof Settings} Key */

/** @param {string[]} choices */
const oneOf = (choices) => (/** @type {string} */ text) => (choices.includes(text) ? text : undefined);

/** @param {(value: number) => boolean} isValid */
const number = (isValid) => (/** @type {string} */ text) =>
  text.trim() && Number.isFinite(+text) && isValid(+text) ? +text : undefined;

const whole = number((value) => Number.isSafeInteger(value) && value >= 0);
const flag = (/** @type {string} */ text) => text === "true";
const name = (/** @type {string} */ text) => (/^([a-z\d][\w.-]*)?$/i.test(text) ? text : undefined);

/** @param {string} text */
function point(text) {
  const parts = text.match(/^\s*\[?(\d+)[\s,]+(\d+)(?:[\s,]+(\d+))?\]?\s*$/);
  return parts?.slice(1).filter(Boolean).map(Number);
}

/**
 * Each reader gives `undefined` for text that is not a valid value.
 * @type {{ [K in Key]: (text: string) => Settings[K] | undefined }}
 */
const READERS = {
  map: name,
  draft: name,
  base: whole,
  view: oneOf(["route", "compare", "range", "flow", "vision", "sight"]),
  start: point,
  goal: point,
  algorithm: oneOf(Object.keys(ALGORITHMS)),
  compare(text) {
    const known = Object.keys(ALGORITHMS).filter((algorithm) => text.split(",").includes(algorithm));
    return known.length > 0 ? known : undefined;
  },
  heuristic: oneOf(["", "octile", "manhattan", "euclidean", "chebyshev", "zero"]),
  weight: number((value) => value >= 1),
  smooth: flag,
  partial: flag,
  explored: flag,
  budget: number((value) => value >= 0),
  radius: whole,
  size: whole,
  diagonal: oneOf(["", "never", "no_corner_cutting", "one_side_free", "always"]),
  profile: name,
  even: flag,
  floor: whole,
  camera(text) {
    const parts = text.split(",").map(Number);
    return parts.length === 3 && parts.every(Number.isFinite) && parts[2] > 0 ? parts : undefined;
  },
};

const KEYS = /** @type {Key[]} */ (Object.keys(DEFAULTS));

/** Browsers limit how often a page may rewrite its address. */
const ADDRESS_DELAY_MS = 200;

/** @type {Readonly<Settings>} */
export const settings = { ...DEFAULTS };

/** @type {((changed: Key[]) => void)[]} */
const listeners = [];
let addressTimer = 0;

/** @param {(changed: Key[]) => void} listener */
export function onChange(listener) {
  listeners.push(listener);
}

/** @param {Partial<Settings>} values */
export function change(values) {
  const changed = KEYS.filter((key) => key in values && String(values[key]) !== String(settings[key]));
  if (changed.length === 0) return;
  Object.assign(settings, values);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, ADDRESS_DELAY_MS);
  for (const listener of listeners) listener(changed);
}

/**
 * The valid settings among pairs of name and text.
 * @param {Iterable<[string, string]>} pairs
 * @returns {Partial<Settings>}
 */
export function parse(pairs) {
  const known = [...pairs].filter(([key]) => Object.hasOwn(READERS, key));
  const values = known.map(([key, text]) => [key, READERS[/** @type {Key} */ (key)](text)]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

export function readAddress() {
  change({ ...DEFAULTS, ...parse(new URLSearchParams(location.hash.slice(1))) });
}

/** Every value is made of characters that need no escaping. */
function writeAddress() {
  const chosen = KEYS.filter((key) => String(settings[key]) !== String(DEFAULTS[key]));
  history.replaceState(null, "", `#${chosen.map((key) => `${key}=${settings[key]}`).join("&")}`);
}

/**
 * Turns to another map. The Back button returns to this one, and to its draft.
 * @param {string} map
 */
export function turnTo(map) {
  if (settings.map) {
    writeAddress();
    history.pushState(null, "");
  }
  const { view, algorithm, compare, smooth, partial, explored } = settings;
  change({ ...DEFAULTS, map, view, algorithm, compare, smooth, partial, explored });
}
