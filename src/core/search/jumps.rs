//! Successors for jump point search.

use super::{Aim, Frontier, Reached, Successors};
use crate::core::grid::{Grid, MoveTable};
use crate::core::{Diagonal, Direction, Directions, Point, Steps};

/// Jumps over an even grid to the cells where a cheapest route may turn.
///
/// A straight jump reads 64 cells a word from the grid's stops. A diagonal *sweep* sends out a
/// straight jump on either side at each step, and queues what they find rather than the cells on
/// the diagonal (Harabor and Grastien, "Improving Jump Point Search", 2014). Without diagonal
/// moves, vertical steps do the sweeping.
pub(crate) struct Jumps<'a> {
    grid: &'a Grid,
    table: &'static MoveTable,
    steps: Steps,
    goal: Point,
    sweeps_vertically: bool,
    /// No route may cost more, so no scan need go farther.
    limit: f64,
}

impl<'a> Jumps<'a> {
    pub fn new(grid: &'a Grid, goal: Point, limit: f64) -> Self {
        let rule = grid.movement().diagonal;
        let steps = grid.steps(grid.least_cost());
        Self {
            grid,
            table: MoveTable::of(rule),
            steps,
            goal,
            sweeps_vertically: rule == Diagonal::Never,
            limit,
        }
    }

    /// Where the way from `parent` to its successor `child` ends its sweep and turns straight.
    pub fn elbow(grid: &Grid, parent: Point, child: Point) -> Point {
        if grid.movement().diagonal == Diagonal::Never {
            return Point::new(parent.x, child.y);
        }
        let (_, swept) = parent.spans(child);
        parent.offset((child.x - parent.x).signum() * swept, (child.y - parent.y).signum() * swept)
    }

    /// Jumps from `from`, whose `parent` is the node being expanded.
    #[inline(always)]
    fn jump(
        &self,
        from: Reached,
        direction: Direction,
        reach: i32,
        frontier: &mut Frontier<impl Aim>,
    ) {
        let (dx, dy) = (direction.dx(), direction.dy());
        let mut length = self.grid.stops().distance(from.point, direction, reach);
        let (goal_x, goal_y) = (self.goal.x - from.point.x, self.goal.y - from.point.y);
        let (goal_ahead, goal_aside) = (goal_x * dx + goal_y * dy, goal_x * dy + goal_y * dx);
        if goal_aside == 0 && (1..length).contains(&goal_ahead) {
            length = goal_ahead;
        }
        let point = from.point.offset(dx * length, dy * length);
        let node = self.grid.node(point);
        if self.grid.is_free_node(node) && length <= reach {
            let cost = from.cost + f64::from(length) * self.steps.straight;
            frontier.offer(Reached {
                node,
                point,
                cost,
                parent: from.parent,
                arrival: direction as u8,
            });
        }
    }

    #[inline(always)]
    fn sweep(
        &self,
        mut at: Reached,
        [ahead, left, right]: [Direction; 3],
        reach: i32,
        frontier: &mut Frontier<impl Aim>,
    ) {
        let step = self.steps.of(ahead.is_diagonal());
        at.arrival = ahead as u8;
        loop {
            at.node = self.grid.neighbour(at.node, ahead);
            at.point = at.point.step(ahead);
            at.cost += step;
            if reach < i32::MAX
                && at.cost + self.steps.across(at.point.spans(self.goal)) > self.limit
            {
                return;
            }
            let onward = self.table.onward(ahead as u8, self.grid.neighbourhood(at.node));
            let must_turn = onward & !(ahead.bit() | left.bit() | right.bit()) != 0;
            if must_turn || (at.point.x, at.point.y) == (self.goal.x, self.goal.y) {
                return frontier.offer(at);
            }
            if onward & left.bit() != 0 {
                self.jump(at, left, reach, frontier);
            }
            if onward & right.bit() != 0 {
                self.jump(at, right, reach, frontier);
            }
            if onward & ahead.bit() == 0 {
                return;
            }
        }
    }
}

impl Successors for Jumps<'_> {
    fn grid(&self) -> &Grid {
        self.grid
    }

    fn rise(&self) -> f64 {
        256.0 * self.steps.straight
    }

    #[inline(always)]
    fn expand(&self, from: Reached, frontier: &mut Frontier<impl Aim>) {
        use Direction::*;
        let reach = ((self.limit - from.cost) / self.steps.straight) as i32;
        let moves = self.table.onward(from.arrival, self.grid.neighbourhood(from.node));
        let from = Reached { parent: from.node, ..from };
        // Spelled out so that each scan is compiled for its direction.
        for direction in Directions(moves) {
            match direction {
                South if self.sweeps_vertically => {
                    self.sweep(from, [South, East, West], reach, frontier)
                }
                North if self.sweeps_vertically => {
                    self.sweep(from, [North, East, West], reach, frontier)
                }
                East => self.jump(from, East, reach, frontier),
                South => self.jump(from, South, reach, frontier),
                West => self.jump(from, West, reach, frontier),
                North => self.jump(from, North, reach, frontier),
                SouthEast => self.sweep(from, [SouthEast, South, East], reach, frontier),
                SouthWest => self.sweep(from, [SouthWest, South, West], reach, frontier),
                NorthWest => self.sweep(from, [NorthWest, North, West], reach, frontier),
                NorthEast => self.sweep(from, [NorthEast, North, East], reach, frontier),
            }
        }
    }
}
