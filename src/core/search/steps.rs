//! Successors one step away, for A*, Dijkstra, breadth-first and greedy search.

use super::{Aim, Frontier, Reached, Successors};
use crate::core::grid::{ALL_FREE, Grid, MoveTable, NO_ARRIVAL};
use crate::core::ground::Ground;
use crate::core::{Directions, Movement, Point, Steps};

/// What a step is charged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Toll {
    /// The cell that it enters.
    Entered,
    /// The cell that it leaves, for a search that runs backward from a goal.
    Left,
    /// 1, whatever the terrain.
    Count,
}

pub(crate) struct CellSteps<'a> {
    ground: &'a Ground<'a>,
    grid: &'a Grid,
    table: &'static MoveTable,
    toll: Toll,
    /// The steps of all cells, where they do not differ.
    even_steps: Option<Steps>,
    prunes: bool,
}

impl<'a> CellSteps<'a> {
    /// Leaves out the steps that no cheapest route needs; see [`MoveTable`].
    pub fn new(ground: &'a Ground<'a>, toll: Toll) -> Self {
        let grid = ground.grid;
        let even_steps = match toll {
            Toll::Count => Some(Movement { diagonal_cost: 1.0, ..grid.movement() }.steps(1.0)),
            Toll::Entered | Toll::Left => grid.even_cost().map(|cost| grid.steps(cost)),
        };
        Self {
            ground,
            grid,
            table: MoveTable::of(grid.movement().diagonal),
            toll,
            even_steps,
            prunes: true,
        }
    }

    /// Takes every legal step. A search that may reach a cell by a dearer way needs them all.
    pub fn unpruned(self) -> Self {
        Self { prunes: false, ..self }
    }

    #[inline(always)]
    fn offer(
        &self,
        from: Reached,
        moves: u8,
        frontier: &mut Frontier<impl Aim>,
        steps: impl Fn(Point) -> Steps,
    ) {
        for direction in Directions(moves) {
            let point = from.point.step(direction);
            frontier.offer(Reached {
                node: self.grid.neighbour(from.node, direction),
                point,
                cost: from.cost + steps(point).of(direction.is_diagonal()),
                parent: from.node,
                arrival: direction as u8,
            });
        }
    }

    #[inline(never)]
    fn expand_near_zones(&self, from: Reached, frontier: &mut Frontier<impl Aim>) {
        self.offer(from, self.ground.moves(from.point), frontier, |to| {
            match (self.toll, self.even_steps) {
                (Toll::Count, Some(steps)) => steps,
                (Toll::Left, _) => self.ground.steps_into(from.point),
                _ => self.ground.steps_into(to),
            }
        });
    }
}

impl Successors for CellSteps<'_> {
    fn grid(&self) -> &Grid {
        self.grid
    }

    fn rise(&self) -> f64 {
        let cheapest = self.even_steps.unwrap_or(self.grid.steps(self.grid.least_cost())).diagonal;
        let dearest =
            self.even_steps.unwrap_or(self.grid.steps(self.grid.greatest_cost())).diagonal;
        // Very dear steps are left to the queue's heap, so that cheap ones still spread over buckets.
        cheapest + dearest.min(32.0 * cheapest)
    }

    #[inline(always)]
    fn expand(&self, from: Reached, frontier: &mut Frontier<impl Aim>) {
        if !self.ground.is_bare_around(from.point) {
            return self.expand_near_zones(from, frontier);
        }
        let cells = self.grid.neighbourhood(from.node);
        let even_here = || cells == ALL_FREE && self.grid.is_even_around(from.point);
        let arrival = if self.prunes { from.arrival } else { NO_ARRIVAL };
        let (moves, steps) = match self.even_steps {
            Some(steps) => (self.table.onward(arrival, cells), steps),
            None if even_here() => {
                (self.table.onward(arrival, cells), self.grid.steps_into(from.point))
            }
            None if self.toll == Toll::Left => {
                (self.table.legal(cells), self.grid.steps_into(from.point))
            }
            None => {
                return self
                    .offer(from, self.table.legal(cells), frontier, |to| self.grid.steps_into(to));
            }
        };
        self.offer(from, moves, frontier, |_| steps);
    }
}
