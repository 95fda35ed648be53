//! The rules of the API, written as plainly as possible. It shares no logic with the core.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::core::{Diagonal, Point};

pub const NEVER: f64 = f64::INFINITY;

/// The cost of each position, by row and column; infinite where blocked.
#[derive(Clone, Debug)]
pub struct Oracle {
    pub costs: Vec<Vec<f64>>,
    pub rule: Diagonal,
    pub diagonal_cost: f64,
}

/// A number for each cell.
pub struct Table(Vec<Vec<f64>>);

impl Table {
    pub fn at(&self, point: Point) -> f64 {
        self.0[point.y as usize][point.x as usize]
    }
}

pub fn euclid(a: Point, b: Point) -> f64 {
    f64::from((a.x - b.x).pow(2) + (a.y - b.y).pow(2)).sqrt()
}

impl Oracle {
    pub fn points(&self) -> Vec<Point> {
        let (width, height) = (self.costs[0].len() as i32, self.costs.len() as i32);
        (0..height).flat_map(|y| (0..width).map(move |x| Point::new(x, y))).collect()
    }

    pub fn cost(&self, point: Point) -> f64 {
        let row = self.costs.get(point.y as usize);
        row.and_then(|row| row.get(point.x as usize)).copied().unwrap_or(NEVER)
    }

    pub fn free(&self, point: Point) -> bool {
        self.cost(point) < NEVER
    }

    /// The cost of one step; infinite if it is not legal.
    pub fn step(&self, from: Point, to: Point) -> f64 {
        let free_sides = [Point::new(from.x, to.y), Point::new(to.x, from.y)]
            .into_iter()
            .filter(|&side| self.free(side));
        match ((from.x - to.x).abs(), (from.y - to.y).abs(), self.rule, free_sides.count()) {
            _ if !self.free(from) => NEVER,
            (0, 1, ..) | (1, 0, ..) => self.cost(to),
            (1, 1, Diagonal::Always, _)
            | (1, 1, Diagonal::OneSideFree, 1..)
            | (1, 1, Diagonal::NoCornerCutting, 2) => self.cost(to) * self.diagonal_cost,
            _ => NEVER,
        }
    }

    pub fn walk(&self, path: &[Point]) -> f64 {
        path.windows(2).map(|pair| self.step(pair[0], pair[1])).sum()
    }

    pub fn costs_from(&self, start: Point) -> Table {
        self.dijkstra(&[start], |from, to| self.step(from, to))
    }

    pub fn costs_to(&self, goals: &[Point]) -> Table {
        self.dijkstra(goals, |from, to| self.step(to, from))
    }

    /// The least sum of `measure` over the legal steps from `start`.
    pub fn measured_from(&self, start: Point, measure: impl Fn(Point, Point) -> f64) -> Table {
        self.dijkstra(
            &[start],
            |from, to| if self.step(from, to) < NEVER { measure(from, to) } else { NEVER },
        )
    }

    fn dijkstra(&self, starts: &[Point], step: impl Fn(Point, Point) -> f64) -> Table {
        let mut table = Table(vec![vec![NEVER; self.costs[0].len()]; self.costs.len()]);
        let free_starts = starts.iter().filter(|&&start| self.free(start));
        let mut open: BinaryHeap<_> = free_starts.map(|&start| Reverse((0, start))).collect();
        while let Some(Reverse((bits, from))) = open.pop() {
            if table.at(from) < NEVER {
                continue;
            }
            table.0[from.y as usize][from.x as usize] = f64::from_bits(bits);
            for to in
                (0..9).map(|around| Point::new(from.x + around % 3 - 1, from.y + around / 3 - 1))
            {
                let cost = table.at(from) + step(from, to);
                if cost < NEVER && table.at(to) == NEVER {
                    open.push(Reverse((cost.to_bits(), to)));
                }
            }
        }
        table
    }

    /// The cost of the segment between two centres, by clipping it to every cell; infinite if not clear.
    pub fn segment(&self, from: Point, to: Point) -> f64 {
        let (dx, dy) = (to.x - from.x, to.y - from.y);
        let inside = |origin: i32, span: i32, cell: i32| {
            let [a, b] =
                [-0.5, 0.5].map(|edge| (f64::from(cell - origin) + edge) / f64::from(span));
            (a.min(b), a.max(b))
        };
        let mut cost = 0.0;
        for x in from.x.min(to.x)..=from.x.max(to.x) {
            for y in from.y.min(to.y)..=from.y.max(to.y) {
                let ((x_in, x_out), (y_in, y_out)) = (inside(from.x, dx, x), inside(from.y, dy, y));
                let share = x_out.min(y_out).min(1.0) - x_in.max(y_in).max(0.0);
                if share <= 1e-9 {
                    continue;
                }
                let sides = [Point::new(x + dx.signum(), y), Point::new(x, y + dy.signum())];
                let free_sides = sides.into_iter().filter(|&side| self.free(side)).count();
                let needed = match self.rule {
                    Diagonal::Always => 0,
                    Diagonal::OneSideFree => 1,
                    _ => 2,
                };
                let leaves_by_corner = (x_out - y_out).abs() < 1e-9 && x_out < 1.0;
                if !self.free(Point::new(x, y)) || leaves_by_corner && free_sides < needed {
                    return NEVER;
                }
                cost += share * euclid(from, to) * self.cost(Point::new(x, y));
            }
        }
        cost
    }

    pub fn fly(&self, waypoints: &[Point]) -> f64 {
        waypoints.windows(2).map(|pair| self.segment(pair[0], pair[1])).sum()
    }

    /// Whether nothing but `to` itself is in the way.
    pub fn sees(&self, from: Point, to: Point) -> bool {
        if self.free(to) {
            return self.segment(from, to) < NEVER;
        }
        let mut opened = self.clone();
        opened.costs[to.y as usize][to.x as usize] = 1.0;
        opened.segment(from, to) < NEVER
    }
}
