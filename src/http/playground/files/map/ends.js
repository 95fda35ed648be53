// A start and a goal for a map that was just opened: far apart, and joined by a route.

/** @import { Point } from "../types.js" */
/** @import { Board } from "./board.js" */

/**
 * @param {Board} board
 * @returns {{ start: Point, goal: Point }}
 */
export function suggestEnds(board) {
  const region = largestRegion(board);
  const { width, height, floors } = board;
  /** @type {(across: number, down: number, z: number) => Point} */
  const nearest = (across, down, z) => {
    let [best, least] = [0, Infinity];
    for (const index of region) {
      const row = Math.floor(index / width);
      const dx = (index % width) - across * width;
      const dy = (row % height) - down * height;
      const dz = (Math.floor(row / height) - z) * (width + height);
      const distance = dx * dx + dy * dy + dz * dz;
      if (distance < least) [best, least] = [index, distance];
    }
    return board.pointAt(best);
  };
  return { start: nearest(0.1, 0.2, 0), goal: nearest(0.9, 0.8, floors - 1) };
}

/**
 * Floods by steps along rows and columns, which every diagonal rule and hex layout allows, and by links.
 * @param {Board} board
 */
function largestRegion(board) {
  const { cells, width, height } = board;
  /** @type {Map<number, number[]>} */
  const links = new Map();
  for (const link of board.links) {
    const [from, to] = [board.indexOf(link.from), board.indexOf(link.to)];
    links.set(from, [...(links.get(from) ?? []), to]);
    if (link.both_ways !== false) links.set(to, [...(links.get(to) ?? []), from]);
  }

  const seen = new Uint8Array(cells.length);
  const queue = new Int32Array(cells.length);
  let length = 0;
  const visit = (/** @type {number} */ index) => {
    if (seen[index]) return;
    seen[index] = 1;
    if (board.costOf(cells[index]) < Infinity) queue[length++] = index;
  };

  let largest = queue.subarray(0, 0);
  for (let seed = 0; seed < cells.length; seed++) {
    const first = length;
    visit(seed);
    for (let next = first; next < length; next++) {
      const index = queue[next];
      const x = index % width;
      const y = Math.floor(index / width) % height;
      if (x > 0) visit(index - 1);
      if (x < width - 1) visit(index + 1);
      if (y > 0) visit(index - width);
      if (y < height - 1) visit(index + width);
      if (links.size > 0) links.get(index)?.forEach(visit);
    }
    if (length - first > largest.length) largest = queue.subarray(first, length);
  }
  return largest;
}
