//! Tables that stand in for the upper part of a climb.

use super::contraction::{Contraction, Rank};
use super::lists::Lists;
use super::sides::{Side, Sides};
use super::tally::{Hub, Tally};
use super::trail::Trail;

/// The cheapest way between a cell and a hub. Unpadded, since queries wait on memory.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed(4))]
pub(super) struct Entry {
    pub cost: f64,
    pub hub: Hub,
    /// The place, among the cell's arcs, of the first one on the way.
    pub arc: u16,
}

/// The hubs of `entries`, at their costs for a cell that is `further` away.
#[inline]
pub(super) fn extended(entries: &[Entry], further: f64) -> impl Iterator<Item = (Hub, f64)> {
    entries.iter().map(move |entry| (entry.hub, further + entry.cost))
}

/// The most important cells are the *core*, and each of them has a *label*: the hubs above it that
/// it reaches with no higher cell on any cheapest way. Two labels share a hub on a cheapest route
/// between their cells. Every other cell has *gates*: the cells of the core that it reaches with no
/// other on any cheapest way. That is about a tenth of what a label of its own would take.
#[derive(Debug, PartialEq)]
pub(super) struct Labels {
    /// How many cells the core has.
    pub core: u32,
    /// By rank, the label or the gates, sorted by hub. So a label ends with its own cell.
    pub entries: Sides<Lists<Entry>>,
    /// By rank, where a climb can go without entering the core.
    pub extents: Vec<Extent>,
}

impl Labels {
    /// A cell of the core is its own only gate.
    #[inline]
    pub fn gates(&self, side: Side, cell: Rank) -> &[Entry] {
        let entries = &self.entries[side][cell];
        if cell < self.core { &entries[entries.len() - 1..] } else { entries }
    }

    #[inline]
    pub fn label(&self, side: Side, hub: Hub) -> &[Entry] {
        &self.entries[side][Rank::from(hub)]
    }

    /// Whether the cheapest route between two cells might miss the core.
    pub fn are_near(&self, a: Rank, b: Rank) -> bool {
        self.extents[a as usize].overlaps(self.extents[b as usize])
    }

    /// Fills `tally` with the hubs of all gates of `end`, at their costs from or to it.
    pub fn spread(&self, side: Side, end: Rank, tally: &mut Tally) {
        tally.clear();
        for gate in self.gates(side, end) {
            tally.offer(extended(self.label(side, gate.hub), gate.cost));
        }
    }

    /// The cheapest route through the core between `end` and the end that was spread over `tally`:
    /// its cost, and the hub at which its halves meet.
    pub fn meet(&self, side: Side, end: Rank, tally: &Tally) -> (f64, Rank) {
        let mut best = (f64::INFINITY, 0);
        for gate in self.gates(side, end) {
            for (hub, rest) in extended(self.label(side, gate.hub), gate.cost) {
                let cost = tally.cost(hub) + rest;
                if cost < best.0 {
                    std::hint::cold_path();
                    best = (cost, Rank::from(hub));
                }
            }
        }
        best
    }

    /// Starts loading the labels of the gates of `end`, so that the waits for them overlap.
    pub fn prefetch(&self, side: Side, end: Rank) {
        self.gates(side, end).iter().for_each(|gate| prefetch(self.label(side, gate.hub)));
    }

    /// Adds the trails between `end` and `hub`, which one of its gates has, the end's first.
    pub fn legs(
        &self,
        contraction: &Contraction,
        side: Side,
        end: Rank,
        hub: Hub,
        legs: &mut Vec<Trail>,
    ) {
        let find = |cell: Rank, hub: Hub| {
            let entries = &self.entries[side][cell];
            entries.binary_search_by_key(&hub, |entry| entry.hub).ok().map(|place| entries[place])
        };
        let ways = self.gates(side, end).iter().filter_map(|gate| {
            find(gate.hub.into(), hub).map(|entry| (gate.cost + entry.cost, gate.hub))
        });
        let (_, gate) = ways.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a gate has the hub");

        let mut cell = end;
        for stop in [gate, hub] {
            while cell != Rank::from(stop) {
                let entry = find(cell, stop).expect("an entry extends one of the next cell's");
                let arc = contraction.arcs[side][cell][usize::from(entry.arc)];
                legs.push(arc.trail);
                cell = arc.to;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.entries.values().map(Lists::bytes).sum::<usize>() + size_of_val(&self.extents[..])
    }
}

/// Takes a fifth off a route whose labels are not cached.
#[cfg(target_arch = "x86_64")]
#[inline]
fn prefetch(label: &[Entry]) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    const CACHE_LINE: usize = 64;
    for entry in label.iter().step_by(CACHE_LINE / size_of::<Entry>()) {
        // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing that can be seen.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(entry).cast()) }
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_: &[Entry]) {}

/// A bounding box, with its last row and column included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Extent {
    pub least: [u16; 2],
    pub greatest: [u16; 2],
}

impl Extent {
    pub const EMPTY: Self = Self { least: [u16::MAX; 2], greatest: [0; 2] };

    pub fn join(self, other: Self) -> Self {
        Self {
            least: [0, 1].map(|axis| self.least[axis].min(other.least[axis])),
            greatest: [0, 1].map(|axis| self.greatest[axis].max(other.greatest[axis])),
        }
    }

    fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| {
            self.least[axis].max(other.least[axis]) <= self.greatest[axis].min(other.greatest[axis])
        })
    }
}
