//! Patches, forks and restarts, on generated maps of rooms.

use std::time::Instant;

use fastrand::Rng;
use serde_json::{Value, json};

use super::harness::Server;
use super::{folder_on_disk, quantile, report, upload};

const ROOM: usize = 16;
const MAPS: usize = 1000;

/// The one gap in the wall that runs down the middle of [`rooms`].
fn gate(side: usize) -> [usize; 2] {
    [side / 2 - 1, side / 2 + ROOM / 2]
}

/// A document of rooms, with a gap at a random place in each wall.
fn rooms(side: usize, rng: &mut Rng) -> Vec<u8> {
    let is_wall = |at: usize| at % ROOM == ROOM - 1;
    let row =
        |y| Vec::from_iter((0..side).map(|x| if is_wall(x) || is_wall(y) { '#' } else { '.' }));
    let mut rows: Vec<_> = (0..side).map(row).collect();
    for top in (0..side).step_by(ROOM) {
        for left in (0..side).step_by(ROOM) {
            rows[top + ROOM - 1][left + rng.usize(..ROOM - 1)] = '.';
            rows[top + rng.usize(..ROOM - 1)][left + ROOM - 1] = '.';
        }
    }
    let [gate_x, gate_y] = gate(side);
    rows.iter_mut()
        .enumerate()
        .for_each(|(y, row)| row[gate_x] = if y == gate_y { '.' } else { '#' });
    json!({"rows": Vec::from_iter(rows.iter().map(String::from_iter))}).to_string().into_bytes()
}

/// A cell in a room, away from its walls.
fn floor_cell(side: usize, rng: &mut Rng) -> [usize; 2] {
    [(); 2].map(|()| rng.usize(..side / ROOM) * ROOM + rng.usize(1..ROOM - 2))
}

fn set_cell(at: [usize; 2], tile: char) -> Value {
    json!({"edits": [{"at": at, "tile": tile}]})
}

/// The time is the whole HTTP round trip, and the route after it shows that no work was put off.
pub fn patches() {
    for (side, target_ms) in [(1024, 1.0), (4096, 10.0)] {
        let (server, mut rng) = (Server::start(), Rng::with_seed(1));
        upload(&server, "m", &rooms(side, &mut rng));
        let [gate_x, gate_y] = gate(side);
        let across =
            json!({"map": "m", "start": [gate_x - 1, gate_y], "goal": [gate_x + 1, gate_y]});
        for (what, splits) in [("a cell", false), ("a door that splits a region", true)] {
            let (mut patch_ms, mut route_us) = (Vec::new(), Vec::new());
            for _ in 0..200 {
                let at = if splits { gate(side) } else { floor_cell(side, &mut rng) };
                for tile in ['#', '.'] {
                    let began = Instant::now();
                    let reply = server.patch("/maps/m", &set_cell(at, tile));
                    patch_ms.push(began.elapsed().as_secs_f64() * 1e3);
                    reply.expect(200);
                    let route = server.post("/path", &across).expect(200);
                    assert_eq!(
                        route["status"],
                        if splits && tile == '#' { "unreachable" } else { "found" }
                    );
                    route_us.push(route["elapsed_us"].as_f64().unwrap());
                }
            }
            let (median, tail) = (quantile(&mut patch_ms, 0.5), quantile(&mut patch_ms, 0.95));
            let figure = format!(
                "{median:.2} ms (p95 {tail:.2}; route {:.0} µs)",
                quantile(&mut route_us, 0.5)
            );
            report(
                &format!("patch {what}, {side} × {side}"),
                &figure,
                &format!("{target_ms} ms"),
                median <= target_ms,
            );
        }
    }
}

fn resident_megabytes(server: &Server) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid())).ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.trim().strip_suffix(" kB")?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

pub fn forks() {
    const SIDE: usize = 1024;
    let (server, mut rng) = (Server::start(), Rng::with_seed(1));
    upload(&server, "arena", &rooms(SIDE, &mut rng));
    let Some(before) = resident_megabytes(&server) else {
        return println!("forks: skipped, since there is no /proc");
    };
    for fork in 0..MAPS {
        server
            .post("/maps", &json!({"name": format!("match-{fork}"), "from": "arena"}))
            .expect(201);
    }
    let added = resident_megabytes(&server).unwrap() - before;
    report(
        "1,000 forks of 1024 × 1024 add",
        &format!("{added:.1} MB"),
        "under 10 MB",
        added < 10.0,
    );

    for fork in 0..MAPS {
        for _ in 0..10 {
            server
                .patch(&format!("/maps/match-{fork}"), &set_cell(floor_cell(SIDE, &mut rng), '#'))
                .expect(200);
        }
        let [start, goal] = [(); 2].map(|()| floor_cell(SIDE, &mut rng));
        server
            .post("/path", &json!({"map": format!("match-{fork}"), "start": start, "goal": goal}))
            .expect(200);
    }
    let whole = resident_megabytes(&server).unwrap();
    report(
        "with ten edits and a route each, the process takes",
        &format!("{whole:.0} MB"),
        "under 1 GB",
        whole < 1000.0,
    );
}

/// Every map differs and has a log to replay. The server is killed, so it also recovers its write-ahead log.
pub fn restart() {
    const SIDE: usize = 256;
    let (home, mut rng) = (folder_on_disk(), Rng::with_seed(1));
    let server = Server::in_folder(home.path(), &["--index-threads", "0"]);
    for map in 0..MAPS {
        let path = format!("/maps/m{map}");
        server.send("PUT", &path, &[], &rooms(SIDE, &mut rng)).expect(201);
        for _ in 0..10 {
            server.patch(&path, &set_cell(floor_cell(SIDE, &mut rng), '#')).expect(200);
        }
    }
    server.kill();

    let began = Instant::now();
    let server = Server::in_folder(home.path(), &[]);
    server.get("/readyz").expect(200);
    let seconds = began.elapsed().as_secs_f64();
    assert_eq!(server.get("/maps?limit=1000").expect(200)["maps"].as_array().unwrap().len(), MAPS);
    let stored = std::fs::metadata(home.path().join("gridroute.db")).unwrap().len() as f64 / 1e6;
    let figure = format!("{seconds:.2} s (from {stored:.1} MB)");
    report("restart with 1,000 maps of 256 × 256", &figure, "3 s", seconds <= 3.0);
}
