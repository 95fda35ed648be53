//! What the benchmarks of the core share: real maps, the baseline, and a clock.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Duration;

use cpu_time::ThreadTime;

/// A map, with the speed of the best peer that prepares it in under 10 s as a multiple of the baseline.
pub const SPEED_SET: [(&str, f64); 8] = [
    ("brc202d", 138.0),
    ("Aftershock", 163.0),
    ("TheFrozenSea", 533.0),
    ("AR0011SR", 783.0),
    ("Berlin_0_512", 280.0),
    ("Paris_0_1024", 640.0),
    ("maze512-8-0", 514.0),
    ("16room_000", 156.0),
];

pub type Cell = (i32, i32);

/// A Moving AI map and its scenarios.
pub struct Sample {
    pub rows: Vec<String>,
    pub terrain: Vec<(char, Option<f64>)>,
    pub scenarios: Vec<(Cell, Cell)>,
}

impl Sample {
    /// Reads from the `movingai` folder of `GRIDROUTE_DATA`. `weighted` makes swamp cost 3 and trees 5.
    pub fn read(name: &str, weighted: bool) -> Option<Self> {
        let data =
            PathBuf::from(std::env::var_os("GRIDROUTE_DATA").unwrap_or("../shared/data".into()));
        let read = |extension: &str| {
            let file = data.join(format!("movingai/{name}.{extension}"));
            std::fs::read_to_string(&file)
                .inspect_err(|_| println!("skipped: no {}; set GRIDROUTE_DATA", file.display()))
                .ok()
        };
        let rows =
            read("map")?.lines().skip(4).filter(|row| !row.is_empty()).map(String::from).collect();
        let ends = |line: &str| {
            let number = |column| line.split_whitespace().nth(column)?.parse().ok();
            Some(((number(4)?, number(5)?), (number(6)?, number(7)?)))
        };
        let scenarios = read("map.scen")?.lines().filter_map(ends).collect();
        let (swamp, trees) = if weighted { (Some(3.0), Some(5.0)) } else { (Some(1.0), None) };
        let terrain = vec![
            ('.', Some(1.0)),
            ('G', Some(1.0)),
            ('S', swamp),
            ('T', trees),
            ('@', None),
            ('O', None),
            ('W', None),
        ];
        Some(Self { rows, terrain, scenarios })
    }

    pub fn evenly_spaced(&self, count: usize) -> Vec<(Cell, Cell)> {
        (0..count).map(|index| self.scenarios[index * self.scenarios.len() / count]).collect()
    }
}

/// The `pathfinding` crate, used with care: integer costs, a flat grid, and no allocation for successors.
pub struct Baseline {
    width: i32,
    height: i32,
    costs: Vec<u8>,
}

impl Baseline {
    pub const STRAIGHT: u64 = 1_000_000;
    const DIAGONAL: u64 = 1_414_214;

    pub fn new(sample: &Sample) -> Self {
        let cost = |symbol| {
            sample
                .terrain
                .iter()
                .find(|tile| tile.0 == symbol)
                .and_then(|tile| tile.1)
                .unwrap_or(0.0) as u8
        };
        let costs = sample.rows.iter().flat_map(|row| row.chars().map(cost)).collect();
        Self { width: sample.rows[0].len() as i32, height: sample.rows.len() as i32, costs }
    }

    /// Zero where blocked or outside.
    pub fn cost(&self, x: i32, y: i32) -> u64 {
        let inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        if inside { self.costs[(y * self.width + x) as usize].into() } else { 0 }
    }

    pub fn successors(&self, (x, y): Cell) -> impl Iterator<Item = (Cell, u64)> + use<'_> {
        const STEPS: [Cell; 8] =
            [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        STEPS.into_iter().filter_map(move |(dx, dy)| {
            let (cost, diagonal) = (self.cost(x + dx, y + dy), dx != 0 && dy != 0);
            let legal =
                cost != 0 && (!diagonal || self.cost(x + dx, y) != 0 && self.cost(x, y + dy) != 0);
            legal.then_some((
                (x + dx, y + dy),
                cost * if diagonal { Self::DIAGONAL } else { Self::STRAIGHT },
            ))
        })
    }

    /// The cost of the cheapest route, by A* with the octile heuristic.
    pub fn route(&self, (start, goal): (Cell, Cell)) -> Option<f64> {
        let octile = |&(x, y): &Cell| {
            let (across, down) = (u64::from(x.abs_diff(goal.0)), u64::from(y.abs_diff(goal.1)));
            across.abs_diff(down) * Self::STRAIGHT + across.min(down) * Self::DIAGONAL
        };
        let found = pathfinding::prelude::astar(
            &start,
            |&cell| self.successors(cell),
            octile,
            |&cell| cell == goal,
        );
        black_box(found).map(|(_, cost)| cost as f64 / Self::STRAIGHT as f64)
    }
}

/// The result of `work`, and the seconds of this thread's processor time that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = ThreadTime::now();
    (black_box(work()), began.elapsed().as_secs_f64())
}

/// The seconds of the quickest of as many runs of `work` as fit in half a second, and at least two.
pub fn quickest<T>(mut work: impl FnMut() -> T) -> f64 {
    let began = ThreadTime::now();
    let runs = (0..).take_while(|&run| run < 2 || began.elapsed() < Duration::from_millis(500));
    runs.map(|_| timed(&mut work).1).fold(f64::INFINITY, f64::min)
}

/// Whether the command line, if it names any parts, names this one.
pub fn is_wanted(part: &str) -> bool {
    let mut named =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).peekable();
    named.peek().is_none() || named.any(|argument| argument == part)
}

pub fn report(what: &str, measured: f64, target: std::ops::RangeInclusive<f64>) {
    let wanted = if target.end().is_finite() {
        format!("at most {}", target.end())
    } else {
        format!("at least {}", target.start())
    };
    println!(
        "{what}: {measured:.2} (target: {wanted}){}",
        if target.contains(&measured) { "" } else { "  MISSED" }
    );
}
