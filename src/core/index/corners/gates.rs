//! A cell's *gates*: the corners that it reaches directly and that a route from it can bend at, less
//! those hidden behind others. If two cells do not reach each other directly, then a shortest route
//! between them passes a gate of each.

use super::field::{Corner, Field, Found, LINE_WORK, UNBOUNDED};
use super::patches::{BLOCK, Canvas, Patches};
use crate::core::Point;
use crate::core::grid::Grid;
use crate::core::index::{Meter, Refusal};

/// Appends the gates of `cell` that lie within `radius` steps, and maybe others, by sweeping from it.
pub(super) fn sweep_for_gates(
    grid: &Grid,
    field: &Field,
    cell: Point,
    radius: i32,
    gates: &mut Vec<Corner>,
) {
    let cones = field.metric.cones();
    for (index, &cone) in cones.iter().enumerate() {
        let back = (index + cones.len() / 2) % cones.len();
        let hides = |corner| field.shape(corner).is_taut(back);
        field.sweep(grid, cell, cone, radius, hides, |found| {
            if let Found::Corner(corner) = found {
                gates.push(corner);
            }
        });
    }
}

/// The gates of every cell. A corner is a gate of one compact area, which is stored as bitmaps.
#[derive(Debug, PartialEq)]
pub(super) struct GateTable {
    /// The blocks that lie wholly in an area, with a bit for each block.
    inner: Patches,
    /// The rest of each area, with a bit for each cell.
    rim: Patches,
}

impl GateTable {
    /// Sweeps from each corner in turn. Gives `None` if that takes more than `max_bytes`, or more
    /// work than is left.
    pub fn build(
        grid: &Grid,
        field: &Field,
        max_bytes: usize,
        meter: &Meter,
    ) -> Result<Option<Self>, Refusal> {
        let mut cells = Canvas::new(grid.width(), grid.height());
        let mut blocks = Canvas::new(grid.width() / BLOCK + 1, grid.height() / BLOCK + 1);
        for gate in field.corners() {
            let work = paint_area(grid, field, gate, &mut cells);
            cells.take_whole_blocks(|block| blocks.paint(block));
            cells.save(gate);
            blocks.save(gate);
            if work > meter.remaining_work() || cells.peak_bytes() + blocks.peak_bytes() > max_bytes
            {
                return Ok(None);
            }
            meter.charge(work)?;
        }
        Ok(Some(Self { inner: blocks.finish(), rim: cells.finish() }))
    }

    /// Appends the gates of a cell that is not a corner.
    pub fn gates(&self, cell: Point, gates: &mut Vec<Corner>) {
        self.inner.covering(Point::new(cell.x / BLOCK, cell.y / BLOCK), gates);
        self.rim.covering(cell, gates);
    }

    pub fn bytes(&self) -> usize {
        self.inner.bytes() + self.rim.bytes()
    }
}

/// Paints the cells that `gate` is a gate of, and returns the work done.
fn paint_area(grid: &Grid, field: &Field, gate: Corner, canvas: &mut Canvas) -> u64 {
    let mut work = 0;
    for (index, &cone) in field.metric.cones().iter().enumerate() {
        let is_taut = |corner| field.shape(corner).is_taut(index);
        if is_taut(gate) {
            field.sweep(grid, field.place(gate), cone, UNBOUNDED, is_taut, |found| {
                if let Found::Cells(from, count) = found {
                    canvas.paint_line(from, cone.second, count);
                    work += LINE_WORK + (count / BLOCK) as u64;
                }
            });
        }
    }
    work
}
