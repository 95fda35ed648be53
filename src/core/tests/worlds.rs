//! Random maps and agents, each as the core's map and as the oracle's plain table.

use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

use fastrand::Rng;

use super::OnFailure;
use super::oracle::{NEVER, Oracle};
use crate::core::{
    Agent, Avoid, Cell, Cells, Diagonal, Form, IndexBudget, Map, MapParts, Movement, Point,
    Profile, Rect, Terrain, Tile,
};

const RULES: [Diagonal; 4] =
    [Diagonal::Never, Diagonal::NoCornerCutting, Diagonal::OneSideFree, Diagonal::Always];

pub fn tile(symbol: char) -> Cell {
    Cell::Tile(Tile::from_char(symbol))
}

pub fn terrain(prices: &[(char, f64)]) -> Terrain {
    let tiles = prices
        .iter()
        .map(|&(symbol, cost)| (Tile::from_char(symbol), (cost < NEVER).then_some(cost)));
    Terrain { tiles: tiles.collect(), default: None }
}

pub struct World {
    pub random: Rng,
    pub cells: Vec<Vec<Cell>>,
    pub prices: Vec<(char, f64)>,
    pub movement: Movement,
    pub profiles: BTreeMap<String, Profile>,
}

impl World {
    /// The seed's lowest digits cycle through the rules and diagonal costs, so that none is missed.
    pub fn new(seed: u64, longest_side: usize) -> Self {
        let mut random = Rng::with_seed(seed);
        let diagonal_cost = [SQRT_2, 1.0, 2.0, 1.4, 1.0 + random.f64()][seed as usize / 4 % 5];
        let movement = Movement { diagonal: RULES[seed as usize % 4], diagonal_cost };
        let (width, height) = (random.usize(1..=longest_side), random.usize(1..=longest_side));
        let open = [1.0, 1.0, 10.0, 0.1][random.usize(..4)];
        let (a, b) =
            [(open, open), (open, NEVER), (open, open), (3.0, 0.25), (2.0, 5.0), (0.001, 1e6)]
                [random.usize(..6)];
        let prices = vec![('.', open), ('#', NEVER), ('a', a), ('b', b)];
        let cells = vec![vec![tile('.'); width]; height];
        let mut world = Self { random, cells, prices, movement, profiles: BTreeMap::new() };
        if world.random.u8(..8) == 0 {
            let Self { cells, random, .. } = &mut world;
            cells
                .iter_mut()
                .flatten()
                .for_each(|cell| *cell = Cell::Cost(1.0 + 4.0 * random.f64()));
        }
        for _ in 0..world.random.usize(..=longest_side) {
            let (area, cell) = (world.rect(), world.tile());
            world.paint(area, cell);
        }
        for _ in 0..width * height * [0, 0, 3, 15, 45][world.random.usize(..5)] / 100 {
            let point = world.point();
            world.paint(point.into(), tile('#'));
        }
        world
    }

    pub fn point(&mut self) -> Point {
        Point::new(
            self.random.i32(0..self.cells[0].len() as i32),
            self.random.i32(0..self.cells.len() as i32),
        )
    }

    pub fn points(&mut self, count: std::ops::Range<usize>) -> Vec<Point> {
        (0..self.random.usize(count)).map(|_| self.point()).collect()
    }

    /// A wall, a patch or a single cell.
    pub fn rect(&mut self) -> Rect {
        let (corner, (width, height)) =
            (self.point(), (self.cells[0].len() as i32, self.cells.len() as i32));
        let mut side =
            |room: i32| if self.random.bool() { 1 } else { self.random.i32(1..=(room + 1) / 2) };
        Rect::new(corner.x, corner.y, side(width - corner.x), side(height - corner.y))
    }

    pub fn tile(&mut self) -> Cell {
        tile(['#', '#', '.', 'a', 'b'][self.random.usize(..5)])
    }

    pub fn paint(&mut self, area: Rect, cell: Cell) {
        for row in &mut self.cells[area.y as usize..][..area.height as usize] {
            row[area.x as usize..][..area.width as usize].fill(cell);
        }
    }

    pub fn profile(&mut self) -> Profile {
        let random = &mut self.random;
        let prices = [('a', NEVER), ('#', 7.0), ('b', 0.5)];
        Profile {
            terrain: terrain(
                &prices.into_iter().filter(|_| random.u8(..6) == 0).collect::<Vec<_>>(),
            ),
            diagonal: (random.u8(..6) == 0).then(|| RULES[random.usize(..4)]),
            diagonal_cost: (random.u8(..6) == 0).then_some(1.5),
            size: (random.u8(..4) == 0).then(|| random.u32(1..4)),
        }
    }

    pub fn agent(&mut self) -> Agent {
        let avoided = self.random.usize(..8).saturating_sub(3);
        let avoid = |_| Avoid {
            area: self.rect(),
            extra_cost: self.random.bool().then(|| f64::from(self.random.u8(..6))),
        };
        Agent {
            avoid: (0..avoided).map(avoid).collect(),
            profile: self.profiles.keys().next().cloned().filter(|_| self.random.bool()),
            overrides: if self.random.bool() { self.profile() } else { Profile::default() },
        }
    }

    pub fn map(&self) -> Map {
        let cells = Cells::build(self.cells[0].len(), self.cells.len(), |y, row| {
            row.copy_from_slice(&self.cells[y]);
            Ok::<(), crate::core::Error>(())
        });
        let (terrain, profiles) = (terrain(&self.prices), self.profiles.clone());
        Map::new(MapParts {
            cells: cells.unwrap(),
            form: Form::Rows,
            terrain,
            movement: self.movement,
            profiles,
        })
        .unwrap()
    }

    /// Builds the map's indexes, often under a budget so small that a lesser kind must serve.
    pub fn index(&mut self, map: &Map) {
        let bytes =
            [usize::MAX, usize::MAX, 8 * map.width() * map.height()][self.random.usize(..3)];
        map.index_jobs().iter().for_each(|job| {
            job.run(&IndexBudget { bytes, ..IndexBudget::default() }, &false.into())
        });
    }

    /// The positions of `agent`, which stands at `start` if anywhere.
    pub fn oracle(&self, agent: &Agent, start: Option<Point>) -> Oracle {
        let layers: Vec<&Profile> =
            [Some(&agent.overrides), agent.profile.as_ref().map(|name| &self.profiles[name])]
                .into_iter()
                .flatten()
                .collect();
        let size = layers.iter().find_map(|layer| layer.size).unwrap_or(1) as i32;
        let covers = |area: Rect, x, y| {
            (area.x..area.x + area.width).contains(&x)
                && (area.y..area.y + area.height).contains(&y)
        };
        let cell_cost = |x: i32, y: i32| {
            let base = match self.cells.get(y as usize).and_then(|row| row.get(x as usize)) {
                None | Some(Cell::Blocked) => NEVER,
                Some(&Cell::Cost(cost)) => cost,
                Some(cell @ Cell::Tile(name)) => match layers
                    .iter()
                    .find_map(|layer| layer.terrain.tiles.get(name))
                {
                    Some(price) => price.unwrap_or(NEVER),
                    None => {
                        self.prices.iter().rfind(|(symbol, _)| tile(*symbol) == *cell).unwrap().1
                    }
                },
            };
            let stood_on =
                start.is_some_and(|start| covers(Rect::new(start.x, start.y, size, size), x, y));
            let zones = agent.avoid.iter().filter(|zone| covers(zone.area, x, y));
            base + zones
                .map(|zone| zone.extra_cost.unwrap_or(if stood_on { 0.0 } else { NEVER }))
                .sum::<f64>()
        };
        let position = |x, y| {
            (0..size * size).map(|at| cell_cost(x + at % size, y + at / size)).fold(0.0, f64::max)
        };
        Oracle {
            costs: (0..self.cells.len() as i32)
                .map(|y| (0..self.cells[0].len() as i32).map(|x| position(x, y)).collect())
                .collect(),
            rule: layers.iter().find_map(|layer| layer.diagonal).unwrap_or(self.movement.diagonal),
            diagonal_cost: layers
                .iter()
                .find_map(|layer| layer.diagonal_cost)
                .unwrap_or(self.movement.diagonal_cost),
        }
    }

    pub fn shown_on_failure(&self, seed: u64) -> OnFailure {
        let symbol = |cell: &Cell| match cell {
            Cell::Tile(tile) => tile.as_char().unwrap_or('?'),
            Cell::Cost(_) => '$',
            Cell::Blocked => 'X',
        };
        let rows: Vec<String> =
            self.cells.iter().map(|row| row.iter().map(symbol).collect()).collect();
        OnFailure(format!(
            "seed {seed}: {:?} {:?} {:?}\n{}",
            self.movement,
            self.prices,
            self.profiles,
            rows.join("\n")
        ))
    }
}
