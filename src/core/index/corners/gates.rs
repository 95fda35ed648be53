//! A cell's *gates*: the corners that it reaches directly and that a route from it can bend at, less
//! those hidden behind others. If two cells do not reach each other directly, then a shortest route
//! between them passes a gate of each.

use super::field::{Corner, Field, Found, LINE_WORK, UNBOUNDED};
use super::metric::advance;
use crate::core::grid::Grid;
use crate::core::index::{Meter, Refusal};
use crate::core::{Direction, Point};

/// The side of a square block whose cells fit one word.
const BLOCK: i32 = 8;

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

/// A corner, with a bit for each cell of one block that it is a gate of.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(Rust, packed(4))]
struct Patch {
    cells: u64,
    gate: Corner,
}

/// The gates of every cell, by blocks, since neighbours have nearly the same ones.
#[derive(Debug, PartialEq)]
pub(super) struct GateTable {
    blocks: Blocks,
    /// Block `b` has `patches[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    patches: Vec<Patch>,
}

impl GateTable {
    /// Sweeps from each corner in turn. Gives `None` as soon as that takes more than `max_bytes`.
    pub fn build(
        grid: &Grid,
        field: &Field,
        max_bytes: usize,
        meter: &Meter,
    ) -> Result<Option<Self>, Refusal> {
        let blocks = Blocks { across: (grid.width() + BLOCK - 1) / BLOCK };
        let block_count = blocks.locate(Point::new(grid.width() - 1, grid.height() - 1)).0 + 1;
        let mut canvas = Canvas { blocks, cells: vec![0; block_count], touched: Vec::new() };
        let mut painted = Vec::new();
        for gate in field.corners() {
            meter.charge(canvas.paint_reach(grid, field, gate))?;
            for block in canvas.touched.drain(..) {
                painted.push((
                    block,
                    Patch { cells: std::mem::take(&mut canvas.cells[block as usize]), gate },
                ));
            }
            if painted.len() * size_of::<Patch>() + block_count * size_of::<u32>() > max_bytes {
                return Ok(None);
            }
        }
        let (starts, patches) = super::group::by_key(block_count, painted.iter().copied());
        Ok(Some(Self { blocks, starts, patches }))
    }

    /// Appends the gates of a cell that is not a corner.
    pub fn gates(&self, cell: Point, gates: &mut Vec<Corner>) {
        let (block, bit) = self.blocks.locate(cell);
        let patches = &self.patches[self.starts[block] as usize..self.starts[block + 1] as usize];
        let mut count = gates.len();
        gates.resize(count + patches.len(), 0);
        // Writing each and keeping some spares a branch that cannot be predicted.
        for patch in patches {
            gates[count] = patch.gate;
            count += (patch.cells >> bit & 1) as usize;
        }
        gates.truncate(count);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.patches)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Blocks {
    across: i32,
}

impl Blocks {
    /// A cell's block, and its bit there.
    fn locate(self, cell: Point) -> (usize, u32) {
        let [x, y, side, across] = [cell.x, cell.y, BLOCK, self.across].map(|n| n as u32);
        ((y / side * across + x / side) as usize, y % side * side + x % side)
    }
}

/// The cells that one corner is a gate of.
struct Canvas {
    blocks: Blocks,
    cells: Vec<u64>,
    touched: Vec<u32>,
}

impl Canvas {
    /// Returns the work done.
    fn paint_reach(&mut self, grid: &Grid, field: &Field, gate: Corner) -> u64 {
        let mut work = 0;
        for (index, &cone) in field.metric.cones().iter().enumerate() {
            let is_taut = |corner| field.shape(corner).is_taut(index);
            if is_taut(gate) {
                field.sweep(grid, field.place(gate), cone, UNBOUNDED, is_taut, |found| {
                    if let Found::Cells(from, count) = found {
                        self.paint_line(from, cone.second, count);
                        work += LINE_WORK + (count / BLOCK) as u64;
                    }
                });
            }
        }
        work
    }

    fn paint_line(&mut self, from: Point, step: Direction, mut count: i32) {
        const COLUMN: u64 = 0x0101_0101_0101_0101;
        let mut at = from.min(advance(from, step, count - 1));
        while count > 0 {
            let (block, bit) = self.blocks.locate(at);
            let (along, bits_apart, line) =
                if step.dy() == 0 { (&mut at.x, 1, 0xff) } else { (&mut at.y, BLOCK, COLUMN) };
            let taken = count.min(BLOCK - *along % BLOCK);
            if self.cells[block] == 0 {
                self.touched.push(block as u32);
            }
            self.cells[block] |= line >> ((BLOCK - taken) * bits_apart) << bit;
            *along += taken;
            count -= taken;
        }
    }
}
