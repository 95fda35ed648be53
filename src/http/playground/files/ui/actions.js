// What the pointer, the keyboard and the zoom buttons can do on the map.

/** @import { Point, Position } from "../types.js" */
import { change, settings } from "../settings.js";
import { VIEWS } from "../views/runner.js";
import { workspace } from "../workspace.js";
import { brush } from "./brushes.js";
import { stage } from "./stage.js";

export const ZOOM_STEP = 1.5;

/**
 * @param {Position} from
 * @param {Position} to
 * @param {number} [factor]
 */
export function moveCamera(from, to, factor) {
  if (workspace.board) change({ camera: stage.camera(workspace.board).moved(from, to, factor) });
}

/**
 * @param {number} factor
 * @param {Position} [about] By default, the middle of the pane.
 */
export function zoom(factor, about) {
  if (!workspace.board) return;
  const [width, height] = stage.camera(workspace.board).viewport;
  about ??= [width / 2, height / 2];
  moveCamera(about, about, factor);
}

export const fit = () => change({ camera: null });

/**
 * What a click does with no brush in hand.
 * @param {Point} point
 * @param {boolean} isOther Whether to move the start where there is a goal too.
 */
export function placeEnd(point, isOther) {
  const { ends } = VIEWS[settings.view];
  change({ [ends[isOther ? 0 : ends.length - 1]]: point });
}

/**
 * Paints from one cell to another by straight steps, so that a quick stroke leaves no gap to slip through.
 * @param {Point} from
 * @param {Point} to Either may be off the map.
 */
export function paintLine(from, to) {
  const { board, draft } = workspace;
  const { paint, size } = brush();
  if (!board || !draft || !paint) return;
  const cell = [...from];
  const [across, down] = [Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1])];
  for (let step = 0; step <= across + down; step++) {
    if (board.contains(cell)) draft.paint(board, { rect: board.squareAround(cell, size), ...paint });
    const [leftAcross, leftDown] = [Math.abs(to[0] - cell[0]), Math.abs(to[1] - cell[1])];
    const axis = leftAcross > 0 && leftAcross * down >= leftDown * across ? 0 : 1;
    cell[axis] += Math.sign(to[axis] - cell[axis]);
  }
}

/** @param {Element | EventTarget | null} target */
export const paneOf = (target) => stage.panes.find((pane) => pane.canvas === target);
