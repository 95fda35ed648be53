// The list of tools, which is also the map's legend.

/** @import { Paint } from "../types.js" */
/** @import { Board } from "../map/board.js" */
/** @import { Ground } from "../draw/ground.js" */
import { css } from "../draw/colours.js";
import { price } from "../format.js";
import { byId, input, make } from "./dom.js";

/** A map may price thousands of tiles. */
const MAX_TILES = 200;
const MOVE = "move";
const OWN_COST = "cost";

const list = byId("brushes");
const [costField, sizeField] = [input("brush-cost"), input("brush-size")];

/** A tool's name: `MOVE`, `OWN_COST`, or a {@link Paint} as JSON. */
let chosen = MOVE;

list.addEventListener("change", ({ target }) => target instanceof HTMLInputElement && choose(target.value));

/** @returns {{ paint: Paint | null, size: number }} */
export function brush() {
  const size = sizeField.validity.valid ? sizeField.valueAsNumber : 1;
  if (chosen === OWN_COST) return { paint: { cost: costField.valueAsNumber || 0 }, size };
  return { paint: chosen === MOVE ? null : JSON.parse(chosen), size };
}

/** @param {string} tool */
function choose(tool) {
  chosen = tool;
  byId("brush-cost-field").hidden = tool !== OWN_COST;
  byId("brush-size-field").hidden = tool === MOVE;
}

export function putBrushDown() {
  choose(MOVE);
  list.replaceChildren();
}

/**
 * @param {Board} board
 * @param {Ground} ground
 */
export function showBrushes(board, ground) {
  const usual = board.usualGround();
  const tiles = board.tiles.slice(0, MAX_TILES).map((tile) => board.codeOf({ tile }));
  const isWall = (/** @type {number} */ code) =>
    board.costOf(code) === Infinity && /^[#1@]$/.test(board.paintOf(code).tile ?? "");
  const wall = tiles.find(isWall) ?? board.codeOf({ blocked: true });
  const names = new Map([
    [wall, "Wall"],
    [usual, "Ground"],
  ]);

  const painters = [...new Set([wall, usual, ...tiles])].map((code) => {
    const paint = board.paintOf(code);
    const swatch = make("i");
    swatch.style.background = css(ground.pixelOf(code));
    const tile = paint.tile === undefined ? "" : make("code", {}, paint.tile);
    return tool(
      JSON.stringify(paint),
      swatch,
      names.get(code) ?? "Tile",
      tile,
      make("small", {}, price(board.costOf(code))),
    );
  });
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(tool(MOVE, glyph("↖"), "Move and pan"), ...painters, tool(OWN_COST, glyph("±"), "Any cost"));
  const radios = [...list.querySelectorAll("input")];
  const current = radios.find((radio) => radio.value === chosen) ?? radios[0];
  current.checked = true;
  choose(current.value);
  if (hadFocus) current.focus();
}

/** @param {string} text */
const glyph = (text) => make("i", { className: "glyph", ariaHidden: "true" }, text);

/**
 * @param {string} value
 * @param {(Node | string)[]} content
 */
function tool(value, ...content) {
  return make("label", {}, make("input", { type: "radio", name: "tool", value }), ...content);
}
