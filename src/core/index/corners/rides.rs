//! The *rides* between the ends of links: cheapest routes that begin and end with a hop.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ends::{Ends, Walks, lesser};
use crate::core::grid::Grid;
use crate::core::index::{Meter, Refusal};

/// What settling an end costs, in units of work, besides its hops and walks.
const SETTLE_WORK: usize = 32;

/// A table with a row for each end at which a ride may begin, and a column for each at which it stops.
#[derive(Debug, PartialEq)]
pub(super) struct Rides {
    end_count: usize,
    /// In straight steps. Infinite too where the cheapest way ends with a walk: another ride serves then.
    lengths: Vec<f32>,
    /// The end that comes before the column's on the way from the row's.
    previous: Vec<u16>,
}

impl Rides {
    pub fn bytes_for(end_count: usize) -> usize {
        end_count * end_count * (size_of::<f32>() + size_of::<u16>())
    }

    /// `walks` holds those from each end.
    pub fn build(
        grid: &Grid,
        ends: &Ends,
        walks: &[Walks],
        meter: &Meter,
    ) -> Result<Self, Refusal> {
        let end_count = ends.count();
        let mut hops = vec![Vec::new(); end_count];
        for hop in grid.hops() {
            hops[ends.number(hop.from)].push((ends.number(hop.to), hop.cost / grid.least_cost()));
        }
        let mut rides = Self {
            end_count,
            lengths: Vec::with_capacity(end_count * end_count),
            previous: Vec::with_capacity(end_count * end_count),
        };
        for first in 0..end_count {
            meter.charge(rides.add_row(first, &hops, walks))?;
        }
        Ok(rides)
    }

    /// Dijkstra's algorithm over the ends. Returns the work done.
    fn add_row(&mut self, first: usize, hops: &[Vec<(usize, f64)>], walks: &[Walks]) -> u64 {
        let mut lengths = vec![f64::INFINITY; self.end_count];
        let mut arrivals = vec![(first as u16, false); self.end_count];
        lengths[first] = 0.0;
        let (mut queue, mut work) = (BinaryHeap::from([Reverse((0, first))]), self.end_count);
        while let Some(Reverse((bits, from))) = queue.pop() {
            let so_far = f64::from_bits(bits);
            if so_far > lengths[from] {
                continue;
            }
            let (_, came_by_hop) = arrivals[from];
            let mut reach = |to: usize, length: f64, by_hop: bool| {
                if so_far + length < lengths[to] {
                    (lengths[to], arrivals[to]) = (so_far + length, (from as u16, by_hop));
                    queue.push(Reverse((lengths[to].to_bits(), to)));
                }
            };
            hops[from].iter().for_each(|&(to, length)| reach(to, length, true));
            work += SETTLE_WORK + hops[from].len();
            // Two walks in a row are never shorter than one.
            if came_by_hop {
                let walks = &walks[from];
                for (to, &length) in walks.range.clone().zip(walks.in_range()) {
                    reach(to, length.into(), false);
                }
                work += walks.range.len();
            }
        }
        for (length, (previous, by_hop)) in lengths.into_iter().zip(arrivals) {
            self.lengths.push(if by_hop { length as f32 } else { f32::INFINITY });
            self.previous.push(previous);
        }
        work as u64
    }

    /// The rides from `first` to the ends that `last_walks` ranges over.
    fn row(&self, first: usize, last_walks: &Walks) -> &[f32] {
        &self.lengths[first * self.end_count..][last_walks.range.clone()]
    }

    /// The least length of a ride from `first` and then one of `last_walks`.
    pub fn onward(&self, first: usize, last_walks: &Walks) -> f32 {
        least_sum(self.row(first, last_walks), last_walks.in_range())
    }

    /// The first and the last end of the shortest walk, ride and walk, if that is under `bound`.
    pub fn best(&self, [first_walks, last_walks]: &[Walks; 2], bound: f32) -> Option<[usize; 2]> {
        let least_last = last_walks.in_range().iter().copied().fold(f32::INFINITY, lesser);
        let (mut least, mut best) = (bound, None);
        for (first, &walk) in first_walks.range.clone().zip(first_walks.in_range()) {
            if walk + least_last < least {
                let onward = self.onward(first, last_walks);
                if walk + onward < least {
                    (least, best) = (walk + onward, Some((first, onward)));
                }
            }
        }
        let (first, onward) = best?;
        let mut pairs = self.row(first, last_walks).iter().zip(last_walks.in_range());
        let offset = pairs.position(|(ride, walk)| ride + walk == onward)?;
        Some([first, last_walks.range.start + offset])
    }

    /// The two ends of each hop of a ride, last hop first. Walks join them.
    pub fn hops_back(&self, [first, last]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
        let row = first * self.end_count;
        let before = move |end: usize| usize::from(self.previous[row + end]);
        std::iter::successors(Some(last), move |&end| Some(before(end)))
            .take_while(move |&end| end != first)
            .filter(move |&end| self.lengths[row + end] < f32::INFINITY)
            .map(move |end| [before(end), end])
    }

    pub fn bytes(&self) -> usize {
        Self::bytes_for(self.end_count)
    }
}

/// The least sum of two lengths at the same place in slices of one size.
#[inline]
pub(super) fn least_sum(a: &[f32], b: &[f32]) -> f32 {
    // Separate minima let the compiler use vectors.
    const LANES: usize = 8;
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut least = [f32::INFINITY; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        least = std::array::from_fn(|lane| lesser(least[lane], a[lane] + b[lane]));
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a + b);
    rest.chain(least).fold(f32::INFINITY, lesser)
}
