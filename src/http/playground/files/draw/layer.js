// A colour for each cell of a rect, kept as a bitmap so that a frame costs the same on any map.

/** @import { Rect } from "../types.js" */

export class Layer {
  #canvas = document.createElement("canvas");
  #image;
  /** The rows that have changed since the canvas was brought up to date. */
  #firstDirty = Infinity;
  #lastDirty = -1;

  /** @param {Rect} rect */
  constructor([left, top, width, height]) {
    this.left = left;
    this.top = top;
    this.width = this.#canvas.width = width;
    this.height = this.#canvas.height = height;
    this.#image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.#image.data.buffer);
  }

  /** @param {(offset: number) => number} pixelAt */
  fill(pixelAt) {
    for (let offset = 0; offset < this.pixels.length; offset++) this.pixels[offset] = pixelAt(offset);
    [this.#firstDirty, this.#lastDirty] = [0, this.height - 1];
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  get(x, y) {
    return this.pixels[(y - this.top) * this.width + x - this.left];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} pixel
   */
  set(x, y, pixel) {
    const row = y - this.top;
    this.pixels[row * this.width + x - this.left] = pixel;
    this.#firstDirty = Math.min(this.#firstDirty, row);
    this.#lastDirty = Math.max(this.#lastDirty, row);
  }

  bitmap() {
    const rows = this.#lastDirty - this.#firstDirty + 1;
    if (rows > 0) this.#canvas.getContext("2d")?.putImageData(this.#image, 0, 0, 0, this.#firstDirty, this.width, rows);
    [this.#firstDirty, this.#lastDirty] = [Infinity, -1];
    return this.#canvas;
  }
}
