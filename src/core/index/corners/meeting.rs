//! Joins the labels of two cells at their best common hub.

use super::field::Corner;
use super::labels::{CHUNK, Entry, Labels, Link};
use super::metric::Metric;
use crate::core::Point;

/// A cell's own label: each of its gates, and the hubs ahead of it. A hub may appear more than once.
#[derive(Default)]
pub(super) struct CellLabel {
    /// Only the first `len` count; the rest is room for whole chunks.
    entries: Vec<Entry>,
    len: usize,
    pub gates: Vec<Corner>,
    /// For each gate: its own position in `entries`, and the slot of the entry after it.
    origins: Vec<(u32, u32)>,
}

impl CellLabel {
    /// Copies the entries together, so that the passes over them are one plain loop each.
    pub fn gather(&mut self, cell: Point, labels: &Labels, metric: Metric) {
        let mut len = 0;
        self.origins.clear();
        for &gate in &self.gates {
            let (offset, slots) =
                (metric.length(cell, labels.place(gate)), labels.ahead(gate, cell));
            let count = slots.len();
            if self.entries.len() <= len + count + CHUNK {
                self.entries.resize(2 * (len + count + CHUNK), Entry::default());
            }
            self.origins.push((len as u32, slots.start));
            self.entries[len] = Entry { hub: gate, length: offset };
            // Most slices fit one chunk, so this loop's end is easy to predict.
            let from = labels.entries_from(gate, slots.start).as_chunks::<CHUNK>().0;
            let to = self.entries[len + 1..].as_chunks_mut::<CHUNK>().0;
            for (from, to) in from.iter().zip(to).take(count.saturating_sub(1) / CHUNK + 1) {
                *to = from.map(|entry| Entry { length: entry.length + offset, ..entry });
            }
            len += 1 + count;
        }
        self.len = len;
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries[..self.len]
    }

    /// The shortest entry for each hub.
    pub fn distinct_entries(&self) -> Vec<Entry> {
        let mut entries = self.entries().to_vec();
        entries.sort_unstable_by_key(|entry| (entry.hub, entry.length.to_bits()));
        entries.dedup_by_key(|entry| entry.hub);
        entries
    }

    /// The first leg of the route that `reach` stands for: from the cell to one of its gates.
    pub fn first_leg(&self, reach: Reach) -> Link {
        let index = self.origins.partition_point(|&(own, _)| own <= reach.position()) - 1;
        let (own, first_slot) = self.origins[index];
        let slot = (reach.position() - own).checked_sub(1).map_or(0, |after| first_slot + after);
        Link::new(self.gates[index], slot, false)
    }
}

/// A length with the position of the entry that gave it, packed so that one comparison orders both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reach(u64);

impl Reach {
    const NONE: Self = Self::new(f32::INFINITY, 0);

    /// Floats that are not negative sort as their bits do.
    const fn new(length: f32, position: u32) -> Self {
        Self((length.to_bits() as u64) << 32 | position as u64)
    }

    pub fn length(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    fn position(self) -> u32 {
        self.0 as u32
    }
}

/// A slot for each hub. Between queries all are empty.
#[derive(Default)]
pub(super) struct HubSlots(Vec<Reach>);

impl HubSlots {
    /// Spreads a cell's label over the slots, until the result is dropped.
    pub fn spread<'a>(&'a mut self, hub_count: usize, label: &'a [Entry]) -> Spread<'a> {
        if self.0.len() < hub_count {
            self.0.resize(hub_count, Reach::NONE);
        }
        let by_hub = &mut *self.0;
        for (entry, position) in label.iter().zip(0..) {
            let known = &mut by_hub[entry.hub as usize];
            *known = Reach::new(entry.length, position).min(*known);
        }
        Spread { by_hub, label }
    }
}

/// One cell's shortest way to each of its hubs.
pub(super) struct Spread<'a> {
    by_hub: &'a mut [Reach],
    label: &'a [Entry],
}

impl Spread<'_> {
    /// The shortest route to the cell of `other` through a common hub, by its entry in `other`.
    pub fn meet(&self, other: &[Entry]) -> Reach {
        let through = |(entry, position): (&Entry, u32)| {
            Reach::new(self.reach(entry.hub).length() + entry.length, position)
        };
        other.iter().zip(0..).map(through).fold(Reach::NONE, Reach::min)
    }

    /// This cell's half of the route that [`Self::meet`] found.
    pub fn own_half(&self, other: &[Entry], met: Reach) -> Reach {
        self.reach(other[met.position() as usize].hub)
    }

    fn reach(&self, hub: Corner) -> Reach {
        self.by_hub[hub as usize]
    }
}

impl Drop for Spread<'_> {
    fn drop(&mut self) {
        let by_hub = &mut *self.by_hub;
        for entry in self.label {
            by_hub[entry.hub as usize] = Reach::NONE;
        }
    }
}
