//! The cells at which links end, and the walks from any cell to all of them at once.

use std::ops::Range;

use super::field::{Corner, UNBOUNDED};
use super::meeting::{CellLabel, HubSlots, Spread};
use super::patches::Areas;
use super::{CornerIndex, gates, group};
use crate::core::Point;
use crate::core::grid::Grid;
use crate::core::index::{Meter, Refusal};

/// What gathering and filing an entry of an end's label costs, in units of work.
const ENTRY_WORK: u64 = 32;

/// The ends of a grid's links. They are numbered in reading order, so those of a floor lie together.
#[derive(Debug, PartialEq)]
pub(super) struct Ends {
    cells: Vec<Point>,
    labels: Vec<CellLabel>,
    /// Hub `h` is in the labels of the ends `by_hub[starts[h]..starts[h + 1]]`, at these lengths.
    starts: Vec<u32>,
    by_hub: Vec<(u32, f32)>,
    /// The cells that each end reaches with no corner between, and so maybe with no common hub.
    sight: Areas,
}

/// The length of the shortest walk between one cell and each end; infinite where there is none.
#[derive(Default)]
pub(super) struct Walks {
    pub lengths: Vec<f32>,
    /// No end outside this range can be walked to.
    pub range: Range<usize>,
    in_sight: Vec<u32>,
}

impl Walks {
    pub fn in_range(&self) -> &[f32] {
        &self.lengths[self.range.clone()]
    }
}

impl Ends {
    /// Each cell at which a usable link starts or stops, in order.
    pub fn cells_of(grid: &Grid) -> Vec<Point> {
        let mut cells = Vec::from_iter(grid.hops().flat_map(|hop| [hop.from, hop.to]));
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        cells.dedup();
        cells
    }

    pub fn build(
        grid: &Grid,
        index: &CornerIndex,
        cells: Vec<Point>,
        meter: &Meter,
    ) -> Result<Self, Refusal> {
        let (mut labels, mut filed, mut bytes) = (Vec::new(), Vec::new(), index.bytes());
        let mut hubs = HubSlots::default();
        for (&cell, end) in cells.iter().zip(0..) {
            let mut label = CellLabel::default();
            index.gather(grid, cell, UNBOUNDED, &mut label);
            let entries = Vec::from_iter(index.spread(&label, &mut hubs).distinct_entries());
            filed.extend(entries.iter().map(|entry| (entry.hub, (end, entry.length))));
            bytes += label.bytes() + entries.len() * 2 * size_of::<(Corner, (u32, f32))>();
            meter.charge(label.entries().len() as u64 * ENTRY_WORK)?;
            meter.fits(bytes)?;
            labels.push(label);
        }
        let (starts, by_hub) = group::by_key(index.field.corners().len(), filed.into_iter());
        let room = meter.max_bytes().saturating_sub(bytes);
        let sight = gates::sight_of(grid, &index.field, &cells, room, meter)?;
        Ok(Self { cells, labels, starts, by_hub, sight: sight.ok_or(Refusal::TooMuchMemory)? })
    }

    pub fn count(&self) -> usize {
        self.cells.len()
    }

    /// The number of the end at `cell`; if none is there, of the next in reading order.
    pub fn number(&self, cell: Point) -> usize {
        self.cells.partition_point(|end| (end.y, end.x) < (cell.y, cell.x))
    }

    pub fn labelled(&self, end: usize) -> (Point, &CellLabel) {
        (self.cells[end], &self.labels[end])
    }

    /// Whether an end lies within `radius` steps of `cell`, walls aside.
    pub fn any_within(&self, cell: Point, radius: i32) -> bool {
        let from_top = &self.cells[self.number(cell.offset(-radius, -radius))..];
        let mut in_rows = from_top.iter().take_while(|end| end.y - cell.y <= radius);
        in_rows.any(|end| (end.x - cell.x).abs() <= radius)
    }

    /// Measures from `cell`, whose label is spread, to every end.
    pub fn measure(&self, index: &CornerIndex, cell: Point, spread: &Spread, walks: &mut Walks) {
        let Walks { lengths, range, in_sight } = walks;
        lengths.clear();
        lengths.resize(self.count(), f32::INFINITY);
        let lengths = &mut **lengths;
        for entry in spread.distinct_entries() {
            let [first, last] = [entry.hub, entry.hub + 1].map(|hub| self.starts[hub as usize]);
            for &(end, length) in &self.by_hub[first as usize..last as usize] {
                let known = &mut lengths[end as usize];
                *known = lesser(*known, entry.length + length);
            }
        }
        in_sight.clear();
        self.sight.covering(cell, in_sight);
        for &end in &*in_sight {
            lengths[end as usize] = index.field.metric.length(cell, self.cells[end as usize]);
        }
        let is_reached = |length: &f32| *length < f32::INFINITY;
        let first = lengths.iter().position(is_reached).unwrap_or(0);
        *range = first..lengths.iter().rposition(is_reached).map_or(0, |last| last + 1);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.cells)
            + self.labels.iter().map(CellLabel::bytes).sum::<usize>()
            + size_of_val(&*self.starts)
            + size_of_val(&*self.by_hub)
            + self.sight.bytes()
    }
}

/// One instruction, where `f32::min` takes several to allow for NaN.
#[inline]
pub(super) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
