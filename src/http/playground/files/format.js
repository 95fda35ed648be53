// Numbers as people read them.

const COUNT = new Intl.NumberFormat("en");
const DECIMAL = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const SIGNIFICANT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} value */
export const count = (value) => COUNT.format(value);

/** @param {number | null} value A cost or a length. */
export function amount(value) {
  if (value === null) return "–";
  return (value < 1 ? SIGNIFICANT : DECIMAL).format(value);
}

/** @param {number} microseconds */
export function duration(microseconds) {
  if (microseconds < 999.5) return `${SIGNIFICANT.format(microseconds)} µs`;
  if (microseconds < 999_500) return `${SIGNIFICANT.format(microseconds / 1e3)} ms`;
  return `${SIGNIFICANT.format(microseconds / 1e6)} s`;
}

/** @param {number} cost Infinite for a blocked cell. */
export const price = (cost) => (cost === Infinity ? "blocked" : `cost ${amount(cost)}`);

/** @param {number[]} point */
export const coordinates = (point) => point.join(", ");

/** @param {string} name Such as `no_corner_cutting`. */
export const words = (name) => name.replaceAll("_", " ");

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
