// What part of the plane a pane shows. A camera is a value: moving it gives a new one.

/** @import { Position } from "../types.js" */

const MAX_SCALE = 96;
const MARGIN = 14;
const SMALL_PANE = 360;

export class Camera {
  /**
   * @param {Position} extent The map's size.
   * @param {Position} viewport The pane's size in pixels.
   * @param {number[] | null} chosen Centre and scale, or `null` to fit the map.
   */
  constructor(extent, viewport, chosen) {
    const fits = viewport.map((size, axis) => Math.max(size - 2 * MARGIN, 1) / extent[axis]);
    const fitted = Math.min(...fits, MAX_SCALE);
    const [x, y, scale] = chosen ?? [extent[0] / 2, extent[1] / 2, fitted];
    this.viewport = viewport;
    this.minScale = fitted / 4;
    /** Pixels a unit. */
    this.scale = clamp(scale, this.minScale, MAX_SCALE);
    this.x = clamp(x, 0, extent[0]);
    this.y = clamp(y, 0, extent[1]);
  }

  /**
   * @param {Position} position
   * @returns {Position}
   */
  toScreen([x, y]) {
    return [(x - this.x) * this.scale + this.viewport[0] / 2, (y - this.y) * this.scale + this.viewport[1] / 2];
  }

  /**
   * @param {Position} screen
   * @returns {Position}
   */
  toPlane([x, y]) {
    return [(x - this.viewport[0] / 2) / this.scale + this.x, (y - this.viewport[1] / 2) / this.scale + this.y];
  }

  /**
   * The size of a mark, which follows the zoom within bounds in pixels. In a very small pane it may be smaller.
   * @param {number} cells
   * @param {number} least
   * @param {number} most
   */
  pixels(cells, least, most) {
    return clamp(cells * this.scale, least * clamp(this.viewport[0] / SMALL_PANE, 0.7, 1), most);
  }

  /**
   * The centre and scale at which what was at `from` on the screen is at `to`, and `factor` times as large.
   * @param {Position} from
   * @param {Position} to
   * @param {number} [factor]
   */
  moved(from, to, factor = 1) {
    const scale = clamp(this.scale * factor, this.minScale, MAX_SCALE);
    const centre = this.toPlane(from).map((held, axis) => held - (to[axis] - this.viewport[axis] / 2) / scale);
    return [...centre, scale].map((value) => +value.toFixed(4));
  }
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
