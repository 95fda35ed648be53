// The page's arithmetic, against plain definitions. No browser is needed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Board } from "../../src/http/playground/files/map/board.js";
import { layoutOf } from "../../src/http/playground/files/map/layout.js";
import { exploredIn } from "../../src/http/playground/files/views/trace.js";

const TOPOLOGIES = ["square", "hex_odd_r", "hex_even_r", "hex_odd_q", "hex_even_q"];

for (const topology of TOPOLOGIES) {
  const layout = layoutOf(topology, 7, 6);

  test(`${topology}: a place belongs to the cell with the nearest centre`, () => {
    const cells = Array.from({ length: 144 }, (_, index) => [(index % 12) - 2, Math.floor(index / 12) - 2]);
    for (let x = -0.7; x < 7; x += 0.137) {
      for (let y = -0.7; y < 7; y += 0.113) {
        const distanceTo = (/** @type {number[]} */ [column, row]) => {
          const [centreX, centreY] = layout.centre(column, row);
          return Math.hypot(centreX - x, centreY - y);
        };
        assert.ok(distanceTo(layout.cellAt([x, y])) <= Math.min(...cells.map(distanceTo)) + 1e-9, `${x}, ${y}`);
      }
    }
  });

  test(`${topology}: the extent is the box around all corners`, () => {
    const centres = Array.from({ length: 42 }, (_, index) => layout.centre(index % 7, Math.floor(index / 7)));
    for (const axis of [0, 1]) {
      const places = centres.flatMap((centre) => layout.corners.map((corner) => centre[axis] + corner[axis]));
      assert.ok(Math.abs(Math.min(...places)) < 1e-9 && Math.abs(Math.max(...places) - layout.extent[axis]) < 1e-9);
    }
  });
}

test("a trace is read as JSON.parse would read it", () => {
  const floor = { rows: Array(120).fill(".".repeat(130)) };
  const board = new Board({ width: 130, height: 120, floors: [floor, floor] });
  for (const explored of [
    [],
    [[0, 0]],
    [
      [129, 7],
      [10, 119],
    ],
    [
      [5, 100, 1],
      [0, 0, 0],
    ],
  ]) {
    for (const indent of [0, 2]) {
      const answer = JSON.stringify({ path: [[1, 2]], explored, link_steps: [3], expanded: 4 }, null, indent);
      assert.deepEqual(
        [...exploredIn(answer, board)],
        explored.map((point) => board.indexOf(point)),
      );
    }
  }
});
