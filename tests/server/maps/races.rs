//! Edits racing with each other and with queries.

use std::collections::BTreeMap;
use std::thread;

use fastrand::Rng;
use serde_json::json;
use tempfile::TempDir;

use super::sketch::rooms;
use super::{Maps, version};
use crate::harness::Server;

const SIDE: usize = 40;
const WRITERS: u64 = 3;
const PATCHES_EACH: usize = 120;

/// Three of the gaps between rooms, each with the tile that it gets.
fn random_doors(rng: &mut Rng) -> [([usize; 2], char); 3] {
    [(); 3].map(|()| {
        let (along, across) = (rng.usize(..SIDE / 8 - 1) * 8 + 7, rng.usize(..SIDE / 8) * 8 + 3);
        (
            if rng.bool() { [along, across] } else { [across, along] },
            if rng.u8(..3) == 0 { '#' } else { '.' },
        )
    })
}

#[test]
fn every_answer_is_right_for_the_version_that_it_reports() {
    let home = TempDir::new().unwrap();
    let server = &Server::in_folder(home.path(), &["--index-rebuild-percent", "100"]);
    let mut sketch = rooms(SIDE);
    let first = version(&server.create("m", sketch.document()));

    let write = |seed| {
        let mut rng = Rng::with_seed(seed);
        let patch = |_| {
            let doors = random_doors(&mut rng);
            let edits = doors.map(|(at, tile)| json!({"at": at, "tile": tile}));
            let written = version(&server.patch("/maps/m", &json!({"edits": edits})).expect(200));
            let seen = server.route("m", [0, 0], [0, 0])["map_version"].as_u64().unwrap();
            assert!(
                seen >= written,
                "version {written} was acknowledged, and then {seen} was read"
            );
            (written, doors)
        };
        Vec::from_iter((0..PATCHES_EACH).map(patch))
    };
    let mut answers: BTreeMap<u64, Vec<_>> = BTreeMap::new();
    let history: BTreeMap<_, _> = thread::scope(|scope| {
        let writers: Vec<_> = (0..WRITERS).map(|seed| scope.spawn(move || write(seed))).collect();
        let mut rng = Rng::with_seed(WRITERS);
        while answers.is_empty() || !writers.iter().all(|writer| writer.is_finished()) {
            let [start, goal] = [(); 2].map(|()| sketch.random_point(&mut rng));
            let route = server.route("m", start, goal);
            answers
                .entry(route["map_version"].as_u64().unwrap())
                .or_default()
                .push((start, goal, route));
        }
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    assert_eq!(history.len(), WRITERS as usize * PATCHES_EACH, "two patches got one version");

    for version in [first].iter().chain(history.keys()) {
        for &([x, y], tile) in history.get(version).into_iter().flatten() {
            sketch.rows[y][x] = tile;
        }
        for (start, goal, route) in answers.remove(version).unwrap_or_default() {
            sketch.check(start, goal, &route);
        }
    }
    assert!(answers.is_empty(), "no write made the versions {:?}", answers.keys());
    assert_eq!(server.document("m")["rows"], sketch.document()["rows"]);
}

#[test]
fn racing_builders_cannot_close_the_last_gap_between_them() {
    let home = TempDir::new().unwrap();
    let server = &Server::in_folder(home.path(), &[]);
    for round in 0..10 {
        let name = &format!("m{round}");
        server.create(name, json!({"width": 3, "height": 8}));
        let build = |y: usize| {
            let patch = json!({"edits": [{"at": [1, y], "tile": "#"}], "keep_connected": [[[0, 0], [2, 0]]]});
            server.patch(&format!("/maps/{name}"), &patch).status
        };
        let mut statuses: [u16; 8] = thread::scope(|scope| {
            std::array::from_fn(|y| scope.spawn(move || build(y)))
                .map(|builder| builder.join().unwrap())
        });
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 200, 200, 200, 200, 200, 200, 409]);
        assert_eq!(server.route(name, [0, 0], [2, 0])["status"], "found");
    }
}
