//! Routes on a grid with links. Each is either one walk, or a walk to the end of a link
//! ([`super::ends`]), a ride to another ([`super::rides`]), and a walk from there.

use super::ends::{Ends, Walks};
use super::field::UNBOUNDED;
use super::meeting::{CellLabel, HubSlots, Spread};
use super::rides::{Rides, least_sum};
use super::unpack::{Halves, Pen};
use super::{CornerIndex, Scratch};
use crate::core::Point;
use crate::core::grid::Grid;
use crate::core::index::{Meter, Refusal};

/// The most cells at which links may end. The table of rides grows as its square, and its build as its cube.
pub(super) const MAX_ENDS: usize = 2048;

/// What links add to a [`CornerIndex`], whose labels know only walks.
#[derive(Debug, PartialEq)]
pub(super) struct Linked {
    ends: Ends,
    rides: Rides,
}

impl Linked {
    pub fn build(
        grid: &Grid,
        index: &CornerIndex,
        cells: Vec<Point>,
        meter: &Meter,
    ) -> Result<Self, Refusal> {
        let ends = Ends::build(grid, index, cells, meter)?;
        let walk_bytes = ends.count() * ends.count() * size_of::<f32>();
        meter.fits(index.bytes() + ends.bytes() + walk_bytes + Rides::bytes_for(ends.count()))?;
        let (mut hubs, mut walks) = (HubSlots::default(), Vec::new());
        walks.resize_with(ends.count(), Walks::default);
        for (end, walks) in walks.iter_mut().enumerate() {
            let (cell, label) = ends.labelled(end);
            ends.measure(index, cell, &index.spread(label, &mut hubs), walks);
            meter.charge((label.entries().len() * walks.range.len() / 4) as u64)?;
        }
        let rides = Rides::build(grid, &ends, &walks, meter)?;
        Ok(Self { ends, rides })
    }

    /// As [`CornerIndex::route`].
    pub fn route(
        &self,
        index: &CornerIndex,
        grid: &Grid,
        [start, goal]: [Point; 2],
        scratch: &mut Scratch,
        turns: &mut Vec<Point>,
    ) -> bool {
        let metric = index.field.metric;
        let direct = index.field.is_open(grid, start, goal).then(|| metric.length(start, goal));
        let is_near_link = |length: f32, cell| self.ends.any_within(cell, length as i32);
        if direct.is_some_and(|length| !is_near_link(length, start) || !is_near_link(length, goal))
        {
            Pen::new(metric, start, 1, turns).leg(goal, false);
            return true;
        }
        let Scratch { ends: [near, far], hubs, halves, walks, hops } = scratch;
        index.gather(grid, start, UNBOUNDED, near);
        index.gather(grid, goal, UNBOUNDED, far);
        self.ends.measure(index, goal, &index.spread(far, hubs), &mut walks[1]);
        let spread = index.spread(near, hubs);
        self.ends.measure(index, start, &spread, &mut walks[0]);
        let on_foot = direct.unwrap_or_else(|| spread.meet(far.entries()).length());
        drop(spread);

        hops.clear();
        if let Some(ride) = self.rides.best(walks, on_foot) {
            hops.extend(self.rides.hops_back(ride));
        }
        let mut walker = Walker { index, grid, hubs, halves, turns };
        let mut at = (start, &*near);
        for &[from, to] in hops.iter().rev() {
            if !walker.walk(at, self.ends.labelled(from)) {
                return false;
            }
            walker.turns.push(Point::HOP);
            at = self.ends.labelled(to);
        }
        walker.walk(at, (goal, far))
    }

    /// For each end, the least length to `cell` that begins with a ride from it.
    pub fn lengths_to(
        &self,
        index: &CornerIndex,
        cell: Point,
        spread: &Spread,
        walks: &mut Walks,
    ) -> Vec<f32> {
        self.ends.measure(index, cell, spread, walks);
        (0..self.ends.count()).map(|first| self.rides.onward(first, walks)).collect()
    }

    /// Gives the least length by way of links from `cell` to any other, from its [`Self::lengths_to`].
    pub fn lengths_from<'a>(
        &self,
        index: &CornerIndex,
        cell: Point,
        spread: &Spread,
        walks: &'a mut Walks,
    ) -> impl Fn(&[f32]) -> f32 + use<'a> {
        self.ends.measure(index, cell, spread, walks);
        |onward| least_sum(walks.in_range(), &onward[walks.range.clone()])
    }

    pub fn bytes(&self) -> usize {
        self.ends.bytes() + self.rides.bytes()
    }
}

/// Writes out walks between cells whose labels are at hand.
struct Walker<'a> {
    index: &'a CornerIndex,
    grid: &'a Grid,
    hubs: &'a mut HubSlots,
    halves: &'a mut Halves,
    turns: &'a mut Vec<Point>,
}

impl Walker<'_> {
    /// Appends both cells and the turns between them. False if no walk joins them.
    fn walk(&mut self, (from, near): (Point, &CellLabel), (to, far): (Point, &CellLabel)) -> bool {
        let CornerIndex { field, labels, .. } = self.index;
        if field.is_open(self.grid, from, to) {
            Pen::new(field.metric, from, 1, self.turns).leg(to, false);
            return true;
        }
        let Some((_, first_legs)) = self.index.join(near, far, self.hubs) else { return false };
        self.halves.follow(labels, first_legs);
        self.halves.write(labels, field.metric, from, to, self.turns);
        true
    }
}
