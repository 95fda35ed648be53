//! Whole routes, beside A* from the `pathfinding` crate in the same run.
//!
//! `cargo bench --bench routes [-- even weighted hard size]`. `ROUTES` sets the scenarios a map (200).

mod support;

use std::hint::black_box;

use gridroute::{Algorithm, Map, Movement, Point, RouteRequest, Status};
use support::{Baseline, Cell, SPEED_SET, Sample, is_wanted, quickest, report, timed};

const UNBOUNDED: f64 = f64::INFINITY;

/// One map's speeds, as multiples of the baseline's.
struct Speeds {
    astar: f64,
    jps: f64,
    indexed: f64,
}

fn request(algorithm: Algorithm, (start, goal): (Cell, Cell)) -> RouteRequest {
    let mut request = RouteRequest::new(Point::new(start.0, start.1), Point::new(goal.0, goal.1));
    request.algorithm = algorithm;
    request
}

fn run_all(map: &Map, requests: &[RouteRequest]) {
    for request in requests {
        black_box(map.route(black_box(request)).expect("the request is valid"));
    }
}

fn measure(name: &str, sample: &Sample, weighted: bool) -> Speeds {
    let count = std::env::var("ROUTES").ok().and_then(|count| count.parse().ok()).unwrap_or(200);
    let (scenarios, baseline) = (sample.evenly_spaced(count), Baseline::new(sample));
    let (costs, baseline_time) =
        timed(|| Vec::from_iter(scenarios.iter().map(|&ends| baseline.route(ends))));
    let map = Map::from_rows(&sample.rows, &sample.terrain, Movement::default())
        .expect("the map is valid");
    let speed = |algorithm| {
        let requests = Vec::from_iter(scenarios.iter().map(|&ends| request(algorithm, ends)));
        for (request, expected) in requests.iter().zip(&costs) {
            let [cost, expected] =
                [map.route(request).unwrap().cost, *expected].map(|cost| cost.unwrap_or(-1.0));
            assert!(
                (cost - expected).abs() <= 1e-6 * expected.abs(),
                "{name}: {request:?} costs {expected}, not {cost}"
            );
        }
        baseline_time / quickest(|| run_all(&map, &requests))
    };
    let astar = speed(Algorithm::AStar);
    let jps = if weighted { f64::NAN } else { speed(Algorithm::Jps) };
    let (bytes, build_time) = timed(|| map.build_index().unwrap_or(0));
    // Every scenario once, straight after the build: no route has been seen, and the caches are cold.
    let all = Vec::from_iter(sample.scenarios.iter().map(|&ends| request(Algorithm::Auto, ends)));
    let first_pass = timed(|| run_all(&map, &all)).1 / all.len() as f64;
    let indexed = speed(Algorithm::Auto);
    let jps_text = if weighted { "–".to_owned() } else { format!("{jps:.0}×") };
    let baseline_micros = 1e6 * baseline_time / count as f64;
    println!(
        "| {name} | {baseline_micros:.0} | {astar:.1}× | {jps_text} | {indexed:.0}× | {:.2} | {:.2} | {build_time:.2} | {:.1} |",
        baseline_micros / indexed,
        1e6 * first_pass,
        bytes as f64 / (map.width() * map.height()) as f64,
    );
    Speeds { astar, jps, indexed }
}

fn measure_set(names: &[&str], weighted: bool) -> Option<Vec<Speeds>> {
    println!(
        "\n| Map | Baseline, µs | astar | jps | auto, indexed | µs | µs, first pass | Build, s | Bytes a cell |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    names.iter().map(|name| Some(measure(name, &Sample::read(name, weighted)?, weighted))).collect()
}

fn geometric_mean(speeds: &[Speeds], of: impl Fn(&Speeds) -> f64) -> f64 {
    (speeds.iter().map(|speeds| of(speeds).ln()).sum::<f64>() / speeds.len() as f64).exp()
}

/// Open ground with a wall to go round and a sealed cell, both near the middle.
fn courtyard(side: usize) -> Map {
    let mut rows = vec![vec!['.'; side]; side];
    let middle = side / 2;
    (middle - 4..=middle + 4).for_each(|y| rows[y][middle] = '#');
    for (dx, dy) in [(0, 1), (2, 1), (1, 0), (1, 2)] {
        rows[middle + 20 + dy][middle + 20 + dx] = '#';
    }
    let rows = Vec::from_iter(rows.into_iter().map(String::from_iter));
    Map::from_rows(&rows, &[], Movement::default()).expect("the map is valid")
}

/// Small questions must not cost more on a large map.
fn measure_size() {
    let maps = [256, 4096].map(courtyard);
    let compare = |what: &str, algorithm, to: Cell, status| {
        let [small, large] = maps.each_ref().map(|map| {
            let middle = map.width() as i32 / 2;
            let requests =
                vec![
                    request(algorithm, ((middle - 6, middle), (middle + to.0, middle + to.1)));
                    1000
                ];
            assert_eq!(map.route(&requests[0]).unwrap().status, status);
            quickest(|| run_all(map, &requests)) * 1e3
        });
        report(
            &format!("{what}, 4096² ({large:.2} µs) over 256² ({small:.2} µs)"),
            large / small,
            0.0..=2.0,
        );
    };
    println!();
    compare("short route, astar", Algorithm::AStar, (6, 2), Status::Found);
    compare("short route, auto with no index", Algorithm::Auto, (6, 2), Status::Found);
    compare("unreachable goal", Algorithm::Auto, (21, 21), Status::Unreachable);
    maps.iter().for_each(|map| assert!(map.build_index().is_some()));
    compare("short route, auto with an index", Algorithm::Auto, (6, 2), Status::Found);
    if let Some(sample) = Sample::read("battleground", true) {
        let map = Map::from_rows(&sample.rows, &sample.terrain, Movement::default())
            .expect("the map is valid");
        report(
            "bytes a cell, three terrains",
            map.bytes() as f64 / (map.width() * map.height()) as f64,
            0.0..=8.0,
        );
    }
}

fn main() {
    if let Some(speeds) =
        is_wanted("even").then(|| measure_set(&SPEED_SET.map(|(name, _)| name), false)).flatten()
    {
        report("astar", geometric_mean(&speeds, |speeds| speeds.astar), 3.5..=UNBOUNDED);
        report("jps", geometric_mean(&speeds, |speeds| speeds.jps), 140.0..=UNBOUNDED);
        report("indexed", geometric_mean(&speeds, |speeds| speeds.indexed), 1300.0..=UNBOUNDED);
        let leads = speeds.iter().zip(SPEED_SET).map(|(speeds, (_, peer))| speeds.indexed / peer);
        report(
            "least lead over the best peer's recorded speed",
            leads.fold(UNBOUNDED, f64::min),
            1.5..=UNBOUNDED,
        );
    }
    if let Some(speeds) = is_wanted("weighted")
        .then(|| measure_set(&["battleground", "plunderisle", "Aftershock"], true))
        .flatten()
    {
        report("astar, weighted", geometric_mean(&speeds, |speeds| speeds.astar), 3.5..=UNBOUNDED);
        report(
            "indexed, weighted",
            geometric_mean(&speeds, |speeds| speeds.indexed),
            25.0..=UNBOUNDED,
        );
    }
    if is_wanted("hard") {
        measure_set(&["scene_mp_2p_01", "random512-10-0", "maze512-1-0"], false);
    }
    if is_wanted("size") {
        measure_size();
    }
}
