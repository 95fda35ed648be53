// The page's copy of a map's cells, for drawing, hovering and painting.

/** @import { Cells, Edit, MapDocument, Paint, Point, Rect, Terrain } from "../types.js" */
import { layoutOf } from "./layout.js";

const BLOCKED = 0;

/** @param {Point} point */
export const floorOf = (point) => point[2] ?? 0;

export class Board {
  /**
   * The tiles in use or on the price list.
   * @type {string[]}
   */
  tiles = [];
  /**
   * What each of `tiles` costs the current agent; infinite if it is blocked.
   * @type {number[]}
   */
  prices = [];
  /** @type {Map<string, number>} */
  #codes = new Map();

  /** @param {MapDocument} document */
  constructor(document) {
    const floors = document.floors ?? [document];
    this.width = document.width;
    this.height = document.height;
    this.floors = floors.length;
    this.topology = document.topology ?? "square";
    this.layout = layoutOf(this.topology, this.width, this.height);

    this.profiles = new Map(Object.entries(document.profiles ?? {}));
    this.links = document.links ?? [];
    this.barriers = document.barriers ?? [];
    /** Square cells with no links or barriers, as JPS and the navmesh need. */
    this.isPlain = !this.layout.isHex && this.links.length + this.barriers.length === 0;
    this.terrain = layOver(knownTiles(floors[0]), document.terrain);
    /** One code a cell: its own cost if positive, blocked if zero, and otherwise a tile. */
    this.cells = new Float64Array(this.width * this.height * this.floors);

    for (const tile of Object.keys(this.terrain)) if (tile !== "default") this.#tileCode(tile);
    floors.forEach((cells, z) => this.#readFloor(cells, z));
    for (const edit of document.edits ?? []) this.apply(edit);
    this.priceFor("");
  }

  /**
   * @param {Cells} cells
   * @param {number} z
   */
  #readFloor({ rows, grid, costs }, z) {
    let index = this.indexOf([0, 0, z]);
    let last;
    let code = BLOCKED;
    for (const row of rows ?? grid ?? []) {
      for (const tile of row) {
        if (tile !== last) code = this.#tileCode(String((last = tile)));
        this.cells[index++] = code;
      }
    }
    for (const row of costs ?? []) {
      for (const cost of row) this.cells[index++] = Math.max(cost ?? BLOCKED, BLOCKED);
    }
  }

  /** @param {string} tile */
  #tileCode(tile) {
    let code = this.#codes.get(tile);
    if (code === undefined) this.#codes.set(tile, (code = -this.tiles.push(tile)));
    return code;
  }

  /**
   * Prices the tiles as the server does for this profile.
   * @param {string} profile
   * @param {boolean} [even] Whether every free tile costs 1.
   */
  priceFor(profile, even = false) {
    const terrain = layOver(this.terrain, this.profiles.get(profile)?.terrain);
    this.prices = this.tiles.map((tile) => {
      const cost = (tile in terrain ? terrain[tile] : terrain.default) ?? -1;
      if (cost < 0) return Infinity;
      return even ? 1 : cost;
    });
  }

  /** @param {Paint} paint */
  codeOf({ tile, cost }) {
    return tile === undefined ? (cost ?? BLOCKED) : this.#tileCode(String(tile));
  }

  /**
   * @param {number} code
   * @returns {Paint}
   */
  paintOf(code) {
    if (code < 0) return { tile: this.tiles[-code - 1] };
    return code === BLOCKED ? { blocked: true } : { cost: code };
  }

  /** @param {number} code */
  costOf(code) {
    return code < 0 ? this.prices[-code - 1] : code || Infinity;
  }

  /** @param {Point} point */
  indexOf(point) {
    return (floorOf(point) * this.height + point[1]) * this.width + point[0];
  }

  /** @param {number} index */
  pointAt(index) {
    const row = Math.floor(index / this.width);
    return this.onFloor([index % this.width, row % this.height], Math.floor(row / this.height));
  }

  /**
   * A point or a rect as this map spells it: with a floor only if there are several.
   * @param {number[]} flat
   * @param {number} z
   */
  onFloor(flat, z) {
    return this.floors > 1 ? [...flat, z] : flat;
  }

  /** @param {Point} point */
  contains([x, y, z = 0]) {
    return x >= 0 && y >= 0 && x < this.width && y < this.height && z < this.floors;
  }

  /** @param {Point} point */
  clamp([x, y, z = 0]) {
    const within = (/** @type {number} */ value, /** @type {number} */ size) => Math.max(0, Math.min(value, size - 1));
    return this.onFloor([within(x, this.width), within(y, this.height)], within(z, this.floors));
  }

  /**
   * The part of the map in a square around a point.
   * @param {Point} point
   * @param {number} side
   * @returns {Rect}
   */
  squareAround([x, y, z = 0], side) {
    const reach = Math.floor((side - 1) / 2);
    const [left, top] = this.clamp([x - reach, y - reach]);
    const [right, bottom] = this.clamp([x - reach + side - 1, y - reach + side - 1]);
    return this.onFloor([left, top, right - left + 1, bottom - top + 1], z);
  }

  /**
   * @param {Edit} edit
   * @param {(index: number, before: number) => void} [onChanged]
   */
  apply(edit, onChanged) {
    const { at = [0, 0] } = edit;
    const [left, top, width, height, z = 0] = edit.rect ?? [at[0], at[1], 1, 1, floorOf(at)];
    const code = this.codeOf(edit);
    for (let y = top; y < top + height; y++) {
      const first = this.indexOf([left, y, z]);
      for (let index = first; index < first + width; index++) {
        const before = this.cells[index];
        this.cells[index] = code;
        if (before !== code) onChanged?.(index, before);
      }
    }
  }

  /** The most common free cell, judged from a sample. */
  usualGround() {
    /** @type {Map<number, number>} */
    const seen = new Map();
    const stride = Math.ceil(this.cells.length / 10_000) | 1;
    for (let index = 0; index < this.cells.length; index += stride) {
      const code = this.cells[index];
      if (this.costOf(code) < Infinity) seen.set(code, (seen.get(code) ?? 0) + 1);
    }
    return [...seen].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 1;
  }
}

/**
 * @param {Cells} cells
 * @returns {Terrain}
 */
function knownTiles({ rows, grid }) {
  if (rows) return { ".": 1, "#": null };
  return grid ? { 0: 1, 1: null } : {};
}

/**
 * @param {Terrain} below
 * @param {Terrain} [above] With a `default`, it hides all that lies below.
 */
function layOver(below, above = {}) {
  return "default" in above ? above : { ...below, ...above };
}
