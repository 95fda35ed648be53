//! The exact, symmetric test of a segment between two cell centres.

use super::Ground;
use crate::core::{Diagonal, Point};

impl Ground<'_> {
    /// The first cell that hides `to` from `from`, which may be either of them.
    pub fn obstacle(&self, from: Point, to: Point) -> Option<Point> {
        self.cross(from, to, |_, _| {}).err()
    }

    /// Whether no other cell hides `to`, which may itself be blocked.
    pub fn can_see(&self, from: Point, to: Point) -> bool {
        self.obstacle(from, to).is_none_or(|obstacle| obstacle == to)
    }

    /// Each cell's cost times the segment's length inside it, or `None` if the segment is not clear.
    pub fn segment_cost(&self, from: Point, to: Point) -> Option<f64> {
        let mut mean_cost = 0.0;
        match self.even_cost() {
            Some(cost) => self.cross(from, to, |_, _| mean_cost = cost),
            None => self.cross(from, to, |cell, share| mean_cost += share * self.cost(cell)),
        }
        .ok()?;
        Some(mean_cost * from.distance(to))
    }

    /// Visits the cells that the segment enters, each with its share of the length, up to an obstacle.
    #[inline]
    fn cross(
        &self,
        from: Point,
        to: Point,
        mut visit: impl FnMut(Point, f64),
    ) -> Result<(), Point> {
        let (dx, dy) = ((to.x - from.x).signum(), (to.y - from.y).signum());
        let [columns, rows] =
            [to.x - from.x, to.y - from.y].map(|span| i64::from(span.abs().max(1)));
        // Time runs from 0 to `end`, in units that make every crossing of a border a whole number.
        let end = 2 * columns * rows;
        let mut next_column = if dx == 0 { end } else { rows };
        let mut next_row = if dy == 0 { end } else { columns };
        let (mut cell, mut entered) = (from, 0);
        let share_a_unit = 1.0 / end as f64;
        loop {
            if !self.is_free(cell) {
                return Err(cell);
            }
            let left = next_column.min(next_row).min(end);
            visit(cell, (left - entered) as f64 * share_a_unit);
            if left == end {
                return Ok(());
            }
            entered = left;
            if next_column == next_row {
                self.pass_corner([cell.offset(dx, 0), cell.offset(0, dy)])?;
            }
            if next_column == left {
                cell.x += dx;
                next_column += 2 * rows;
            }
            if next_row == left {
                cell.y += dy;
                next_row += 2 * columns;
            }
        }
    }

    fn pass_corner(&self, sides: [Point; 2]) -> Result<(), Point> {
        let rule = match self.grid.movement().diagonal {
            Diagonal::Never => Diagonal::NoCornerCutting,
            rule => rule,
        };
        match sides.map(|side| self.is_free(side)) {
            [first, second] if rule.allows(first, second) => Ok(()),
            [false, false] => Err(sides[0].min(sides[1])),
            [first, _] => Err(sides[usize::from(first)]),
        }
    }
}
