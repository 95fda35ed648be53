//! The kinds of index behind one interface, and the choice among them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::corners::{self, CornerIndex};
use super::landmarks::Landmarks;
use super::{IndexBudget, Meter, Refusal};
use crate::core::Point;
use crate::core::grid::Grid;

#[derive(Debug)]
enum Kind {
    Corners(Box<CornerIndex>),
    Landmarks(Landmarks),
}

/// Cells prepared by [`Index::targets`] for being measured to many times.
pub(crate) enum Targets {
    Corners(corners::Targets),
    Landmarks(Vec<Point>),
}

/// Working memory for a query to any kind of index.
#[derive(Default)]
pub(crate) struct IndexScratch {
    corners: corners::Scratch,
}

/// An index, with the grid that it was built on.
#[derive(Debug)]
pub(crate) struct Index {
    grid: Arc<Grid>,
    kind: Kind,
    pub(super) build_time: Duration,
}

impl Index {
    /// Builds the best kind that fits. Each kind that is tried gets the whole budget.
    pub(super) fn build(
        grid: Arc<Grid>,
        budget: IndexBudget,
        cancelled: &AtomicBool,
    ) -> Result<Self, Refusal> {
        let began = Instant::now();
        let meter = || Meter::new(budget, cancelled);
        let corners =
            |_| CornerIndex::build(&grid, &meter()).map(|index| Kind::Corners(Box::new(index)));
        let kind = (grid.even_cost().map_or(Err(Refusal::TooMuchWork), corners))
            .or_else(|_| Landmarks::build(&grid, &meter()).map(Kind::Landmarks))?;
        Ok(Self { grid, kind, build_time: began.elapsed() })
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    pub(super) fn kind(&self) -> &'static str {
        match self.kind {
            Kind::Corners(_) => "corner_labels",
            Kind::Landmarks(_) => "landmarks",
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.kind {
            Kind::Corners(index) => index.bytes(),
            Kind::Landmarks(index) => index.bytes(),
        }
    }

    /// Whether it knows routes and true distances, rather than only lower bounds.
    pub fn has_routes(&self) -> bool {
        !matches!(self.kind, Kind::Landmarks(_))
    }

    /// Whether a distance comes quickly enough to be asked for every node of a search.
    pub fn is_quick_guide(&self) -> bool {
        match self.kind {
            Kind::Corners(_) | Kind::Landmarks(_) => true,
        }
    }

    /// The most ends for which measuring to each beats one search for the nearest.
    pub fn ends_worth_asking(&self) -> usize {
        if self.is_quick_guide() { 1024 } else { 64 }
    }

    /// Extends `turns` from its last point to `goal`, a different free cell. Returns whether it did.
    pub fn extend_route(
        &self,
        goal: Point,
        scratch: &mut IndexScratch,
        turns: &mut Vec<Point>,
    ) -> bool {
        let Some(start) = turns.pop() else { return false };
        let before = turns.len();
        let found = match &self.kind {
            Kind::Corners(index) => {
                index.route(&self.grid, start, goal, &mut scratch.corners, turns)
            }
            Kind::Landmarks(_) => false,
        };
        if !found {
            turns.truncate(before);
            turns.push(start);
        }
        found
    }

    /// Prepares free cells for [`Self::distances`].
    pub fn targets(&self, cells: &[Point]) -> Targets {
        match &self.kind {
            Kind::Corners(index) => Targets::Corners(index.targets(&self.grid, cells)),
            Kind::Landmarks(_) => Targets::Landmarks(cells.to_vec()),
        }
    }

    /// The cost from the free cell `source` to each target, or for landmarks a lower bound on it.
    pub fn distances(
        &self,
        source: Point,
        targets: &Targets,
        scratch: &mut IndexScratch,
        out: &mut [f64],
    ) {
        match (&self.kind, targets) {
            (Kind::Corners(index), Targets::Corners(targets)) => {
                index.distances(&self.grid, source, targets, &mut scratch.corners, out);
            }
            (Kind::Landmarks(index), Targets::Landmarks(cells)) => {
                for (bound, &cell) in out.iter_mut().zip(cells) {
                    *bound = index.lower_bound(&self.grid, source, cell);
                }
            }
            _ => unreachable!("targets serve only the index that prepared them"),
        }
    }
}
