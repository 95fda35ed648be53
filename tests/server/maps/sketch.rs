//! A plain model of a map, with a route oracle that shares no code with the server.

use fastrand::Rng;
use pathfinding::prelude::dijkstra;
use serde_json::{Value, json};

/// A map of `.`, `#` and the door `D`. A diagonal step costs 1.5, so doubled costs are whole.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sketch {
    pub(crate) rows: Vec<Vec<char>>,
    /// The price of `D`; `None` shuts every door.
    pub(crate) door: Option<u64>,
}

impl Sketch {
    pub(crate) fn random(rng: &mut Rng, width: usize, height: usize) -> Self {
        Self {
            rows: (0..height).map(|_| (0..width).map(|_| random_tile(rng)).collect()).collect(),
            door: Some(1),
        }
    }

    pub(crate) fn from_document(document: &Value) -> Self {
        let rows = document["rows"].as_array().unwrap_or_else(|| panic!("no rows in {document}"));
        Self {
            rows: rows.iter().map(|row| row.as_str().unwrap().chars().collect()).collect(),
            door: document["terrain"]["D"].as_f64().map(|price| price as u64),
        }
    }

    pub(crate) fn document(&self) -> Value {
        let rows: Vec<String> = self.rows.iter().map(String::from_iter).collect();
        json!({"rows": rows, "terrain": {"D": self.door}, "movement": {"diagonal_cost": 1.5}})
    }

    pub(crate) fn random_point(&self, rng: &mut Rng) -> [usize; 2] {
        [rng.usize(..self.rows[0].len()), rng.usize(..self.rows.len())]
    }

    /// Changes the sketch at random, and gives the patch that does the same.
    pub(crate) fn random_patch(&mut self, rng: &mut Rng) -> Value {
        let mut edits = Vec::new();
        for _ in 0..rng.usize(..4) {
            let [x, y] = self.random_point(rng);
            let width = rng.usize(1..=3).min(self.rows[0].len() - x);
            let height = rng.usize(1..=3).min(self.rows.len() - y);
            let tile = random_tile(rng);
            self.rows[y..y + height].iter_mut().for_each(|row| row[x..x + width].fill(tile));
            edits.push(json!({"rect": [x, y, width, height], "tile": tile}));
        }
        if rng.u8(..5) > 0 {
            return json!({"edits": edits});
        }
        self.door = rng.choice([None, Some(1), Some(4)]).unwrap();
        json!({"edits": edits, "terrain": {"D": self.door}})
    }

    fn price(&self, x: usize, y: usize) -> Option<u64> {
        match self.rows.get(y)?.get(x)? {
            '.' => Some(1),
            'D' => self.door,
            _ => None,
        }
    }

    /// The cost of the cheapest route, without cutting corners.
    pub(crate) fn cost(&self, start: [usize; 2], goal: [usize; 2]) -> Option<f64> {
        self.price(start[0], start[1])?;
        let steps = |&[x, y]: &[usize; 2]| {
            let around = (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy)));
            around.filter_map(move |(dx, dy)| {
                let (to_x, to_y) = (x.checked_add_signed(dx)?, y.checked_add_signed(dy)?);
                self.price(to_x, y).and(self.price(x, to_y))?;
                let halves = if dx != 0 && dy != 0 { 3 } else { 2 };
                Some(([to_x, to_y], halves * self.price(to_x, to_y)?))
            })
        };
        dijkstra(&start, steps, |&point| point == goal).map(|(_, halves)| halves as f64 / 2.0)
    }

    /// Holds a route's cost against the oracle, and its path against the walls.
    pub(crate) fn admits(&self, start: [usize; 2], goal: [usize; 2], route: &Value) -> bool {
        let agree = match (self.cost(start, goal), route["cost"].as_f64()) {
            (Some(expected), Some(cost)) => (expected - cost).abs() <= expected * 1e-6,
            (expected, cost) => expected == cost,
        };
        let path: Vec<[usize; 2]> = serde_json::from_value(route["path"].clone()).unwrap();
        agree && path.iter().all(|&[x, y]| self.price(x, y).is_some())
    }

    #[track_caller]
    pub(crate) fn check(&self, start: [usize; 2], goal: [usize; 2], route: &Value) {
        assert!(
            self.admits(start, goal, route),
            "{start:?} to {goal:?} costs {:?}, not {route}, on {}",
            self.cost(start, goal),
            self.document()
        );
    }
}

fn random_tile(rng: &mut Rng) -> char {
    rng.choice("........##D".chars().collect::<Vec<_>>()).unwrap()
}

/// Rooms of 8 × 8 cells, with a gap in the middle of each wall.
pub(crate) fn rooms(side: usize) -> Sketch {
    let is_wall = |along: usize, across: usize| along % 8 == 7 && across % 8 != 3;
    let cell = |x, y| if is_wall(x, y) || is_wall(y, x) { '#' } else { '.' };
    Sketch {
        rows: (0..side).map(|y| (0..side).map(|x| cell(x, y)).collect()).collect(),
        door: Some(1),
    }
}
