// Mouse, pen and touch on the map: dragging the ends, painting, panning, pinching and the wheel.

/** @import { Position } from "../types.js" */
/** @import { Board } from "../map/board.js" */
import { endRadius } from "../draw/marks.js";
import { between } from "../draw/painter.js";
import { floorOf } from "../map/board.js";
import { change, settings } from "../settings.js";
import { VIEWS } from "../views/runner.js";
import { workspace } from "../workspace.js";
import { moveCamera, paintLine, paneOf, placeEnd, zoom } from "./actions.js";
import { brush } from "./brushes.js";
import { byId } from "./dom.js";
import { stage } from "./stage.js";

/** Pixels that a click may slip, and by which it may miss the start or the goal. */
const SLACK = 5;

/** @typedef {{ cursor: string, move: (from: Position, to: Position) => void, end?: () => void }} Gesture */

/**
 * Where each pressed pointer was last.
 * @type {Map<number, Position>}
 */
const pressed = new Map();
/** @type {Gesture | null} */
let gesture = null;

export function startPointer() {
  const panes = byId("panes");
  panes.onpointerdown = onDown;
  panes.onpointermove = onMove;
  panes.onpointerup = panes.onpointercancel = onUp;
  panes.onpointerout = () => {
    stage.cursor = null;
    stage.redraw();
  };
  panes.oncontextmenu = (event) => paneOf(event.target) && event.preventDefault();
  panes.addEventListener("wheel", onWheel, { passive: false });
}

/** @type {(event: MouseEvent) => Position} */
const positionOf = (event) => [event.offsetX, event.offsetY];

/** @type {(from: Position, to: Position) => number} */
const distance = (from, to) => Math.hypot(to[0] - from[0], to[1] - from[1]);

/**
 * @param {Board} board
 * @param {Position} position
 */
function cellAt(board, position) {
  return board.onFloor(board.layout.cellAt(stage.camera(board).toPlane(position)), settings.floor);
}

/**
 * The start or the goal under the pointer, and where the centre of its cell is.
 * @param {Board} board
 * @param {Position} position
 */
function endAt(board, position) {
  const camera = stage.camera(board);
  const near = VIEWS[settings.view].ends.flatMap((end) => {
    const point = settings[end];
    if (!point) return [];
    const centre = camera.toScreen(board.layout.centre(point[0], point[1]));
    const away = distance(centre, position);
    // With a brush in hand, an end that is on another floor must not be in the way.
    const isHere = floorOf(point) === settings.floor;
    const isLoose = isHere || !brush().paint;
    return isLoose && away <= endRadius(camera) + SLACK ? [{ end, centre, away, isHere }] : [];
  });
  return near.sort((a, b) => Number(b.isHere) - Number(a.isHere) || a.away - b.away).at(0);
}

/**
 * @param {Board} board
 * @param {PointerEvent} event
 * @returns {Gesture}
 */
function gestureFor(board, event) {
  const origin = positionOf(event);
  if (event.button !== 0) return { cursor: "grabbing", move: moveCamera };
  const held = endAt(board, origin);
  if (held) {
    const [dx, dy] = [held.centre[0] - origin[0], held.centre[1] - origin[1]];
    return {
      cursor: "grabbing",
      move: (_, [x, y]) => change({ [held.end]: board.clamp(cellAt(board, [x + dx, y + dy])) }),
    };
  }
  if (brush().paint) {
    /** @type {Gesture["move"]} */
    const move = (from, to) => paintLine(cellAt(board, from), cellAt(board, to));
    workspace.draft?.beginStroke();
    // A finger may be the first of two that pinch, so it paints only once it moves or lifts.
    if (event.pointerType !== "touch") move(origin, origin);
    return { cursor: "crosshair", move, end: () => move(origin, origin) };
  }
  let isClick = true;
  return {
    cursor: "grabbing",
    move(from, to) {
      if (isClick && distance(origin, to) <= SLACK) return;
      moveCamera(isClick ? origin : from, to);
      isClick = false;
    },
    end() {
      const point = cellAt(board, origin);
      if (isClick && board.contains(point)) placeEnd(point, event.shiftKey);
    },
  };
}

/** @param {PointerEvent} event */
function onDown(event) {
  const pane = paneOf(event.target);
  if (!pane || !workspace.board) return;
  // A pane that was removed in mid-gesture never reported its pointers as lifted.
  if (event.isPrimary) pressed.clear();
  pane.canvas.setPointerCapture(event.pointerId);
  pressed.set(event.pointerId, positionOf(event));
  gesture = pressed.size === 1 ? gestureFor(workspace.board, event) : { cursor: "grabbing", move: moveCamera };
}

/** @param {PointerEvent} event */
function onMove(event) {
  const [pane, { board }] = [paneOf(event.target), workspace];
  if (!pane || !board) return;
  const [from, to] = [pressed.get(event.pointerId), positionOf(event)];
  if (from) {
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    if (!other) gesture?.move(from, to);
    else
      moveCamera(
        between(from, other, 0.5),
        between(to, other, 0.5),
        (distance(to, other) || 1) / (distance(from, other) || 1),
      );
    pressed.set(event.pointerId, to);
  }
  const point = cellAt(board, to);
  const { paint, size } = brush();
  stage.cursor = board.contains(point) ? { point, pane, brushSize: paint ? size : 1, isSpoken: false } : null;
  const atRest = paint ? "crosshair" : "default";
  pane.canvas.style.cursor = gesture?.cursor ?? (endAt(board, to) ? "grab" : atRest);
  stage.redraw();
}

/** @param {PointerEvent} event */
function onUp(event) {
  if (!pressed.delete(event.pointerId) || pressed.size > 0) return;
  if (event.type === "pointerup") gesture?.end?.();
  gesture = null;
  onMove(event);
}

/** @param {WheelEvent} event */
function onWheel(event) {
  if (!paneOf(event.target)) return;
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
  // A pinch on a trackpad comes as small turns of the wheel with Ctrl held.
  const rate = event.ctrlKey && Math.abs(pixels) < 50 ? 0.01 : 0.002;
  zoom(Math.exp(-pixels * rate), positionOf(event));
}
