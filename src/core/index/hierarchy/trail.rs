//! The shapes of the routes that arcs stand for.

use rustc_hash::FxHashMap;

use crate::core::{Direction, Point};

/// A sequence of steps, with no position: either a straight run, held in the word itself, or two
/// trails end to end, held in [`Trails`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Trail(u32);

/// Marks a trail whose low bits are the number of a pair.
const PAIR: u32 = 1 << 31;
/// Marks a pair that is walked from its end to its beginning.
const REVERSED: u32 = 1 << 30;
/// A run is its length times this, plus its direction.
const STEP: u32 = Direction::ALL.len() as u32;

impl Trail {
    /// A run of no steps.
    pub const NONE: Self = Self(0);

    pub fn step(direction: Direction) -> Self {
        Self::run(direction, 1)
    }

    fn run(direction: Direction, length: u32) -> Self {
        Self(length * STEP + direction as u32)
    }

    /// The direction and the length, unless this is a pair.
    fn as_run(self) -> Option<(Direction, u32)> {
        (self.0 & PAIR == 0).then(|| (Direction::ALL[(self.0 % STEP) as usize], self.0 / STEP))
    }

    pub fn reversed(self) -> Self {
        match self.as_run() {
            Some((way, length)) => Self::run(Direction::toward(-way.dx(), -way.dy()), length),
            None => Self(self.0 ^ REVERSED),
        }
    }
}

/// The halves of every trail that is not straight.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Trails {
    pairs: Vec<[Trail; 2]>,
}

impl Trails {
    /// Follows `legs` from `start`, and writes both ends and every turn. `legs` is a stack, with
    /// the first leg on top.
    pub fn follow(&self, start: Point, legs: &mut Vec<Trail>, turns: &mut Vec<Point>) {
        let mut at = start;
        let mut heading = None;
        while let Some(leg) = legs.pop() {
            let (direction, length) = self.first_run(leg, legs);
            if heading.replace(direction) != Some(direction) {
                turns.push(at);
            }
            at = at.offset(direction.dx() * length as i32, direction.dy() * length as i32);
        }
        turns.push(at);
    }

    /// Splits off the first run of `trail`, and stacks the rest.
    fn first_run(&self, mut trail: Trail, rest: &mut Vec<Trail>) -> (Direction, u32) {
        loop {
            if let Some(run) = trail.as_run() {
                return run;
            }
            let [mut first, mut second] = self.pairs[(trail.0 & !(PAIR | REVERSED)) as usize];
            if trail.0 & REVERSED != 0 {
                (first, second) = (second.reversed(), first.reversed());
            }
            rest.push(second);
            trail = first;
        }
    }

    pub fn bytes(&self) -> usize {
        self.pairs.capacity() * size_of::<[Trail; 2]>()
    }
}

/// Makes trails, and stores each pair once however often it occurs on the map.
#[derive(Default)]
pub(super) struct TrailMaker {
    trails: Trails,
    known: FxHashMap<[Trail; 2], Trail>,
}

impl TrailMaker {
    pub fn join(&mut self, first: Trail, second: Trail) -> Trail {
        if let (Some((direction, length)), Some((onward, more))) = (first.as_run(), second.as_run())
            && direction == onward
        {
            return Trail::run(direction, length + more);
        }
        let pairs = &mut self.trails.pairs;
        *self.known.entry([first, second]).or_insert_with(|| {
            pairs.push([first, second]);
            Trail(PAIR | (pairs.len() - 1) as u32)
        })
    }

    pub fn finish(mut self) -> Trails {
        self.trails.pairs.shrink_to_fit();
        self.trails
    }

    pub fn bytes(&self) -> usize {
        // While the table grows, the old one is there too.
        self.trails.bytes() + 2 * self.known.capacity() * size_of::<([Trail; 2], Trail)>()
    }
}
