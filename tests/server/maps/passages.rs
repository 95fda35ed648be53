//! Hexagons, floors, links and barriers: patched, summarised and stored.

use fastrand::Rng;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Maps;
use crate::asking::assert_has;
use crate::harness::Server;

#[test]
fn a_patch_adds_and_removes_links_and_barriers() {
    let server = Server::start();
    let floor = json!({"rows": ["....."]});
    let created = server.create("m", json!({"floors": [floor, floor], "topology": "hex_odd_r"}));
    assert_has(
        &created,
        json!({"topology": "hex_odd_r", "height": 1, "floors": 2, "links": 0, "barriers": 0}),
    );
    let cost = || {
        server.post("/path", &json!({"map": "m", "start": [0, 0], "goal": [4, 0, 1]})).expect(200)["cost"].take()
    };
    assert_eq!(cost(), Value::Null);

    let (near, far) = (
        json!({"from": [0, 0], "to": [0, 0, 1], "cost": 2}),
        json!({"from": [4, 0], "to": [4, 0, 1], "cost": 5}),
    );
    assert_eq!(
        server.patch("/maps/m", &json!({"links": {"add": [near, far]}})).expect(200)["links"],
        2
    );
    assert_eq!(cost(), 6.0);
    let wall = json!({"from": [1, 0, 1], "to": [2, 0, 1]});
    assert_eq!(
        server.patch("/maps/m", &json!({"barriers": {"add": [wall]}})).expect(200)["barriers"],
        1
    );
    assert_eq!(cost(), 9.0);

    let mut patch = json!({"links": {"remove": [far]}, "keep_connected": [[[0, 0], [4, 0, 1]]]});
    server.patch("/maps/m", &patch).problem(409, "would_disconnect");
    patch["barriers"] = json!({"remove": [wall]});
    assert_has(&server.patch("/maps/m", &patch).expect(200), json!({"links": 1, "barriers": 0}));
    assert_eq!(cost(), 6.0);

    let outside = json!({"links": {"add": [{"from": [0, 0], "to": [0, 0, 2], "cost": 1}]}});
    assert_eq!(
        server.patch("/maps/m", &outside).problem(422, "out_of_bounds")["field"],
        "/links/add/0/to"
    );
}

const FLOORS: usize = 3;

/// From so few cells that removals often meet what was added.
fn random_point(rng: &mut Rng) -> [usize; 3] {
    [rng.usize(..3), rng.usize(..2), rng.usize(..FLOORS)]
}

fn random_links(rng: &mut Rng) -> Vec<Value> {
    let count = rng.usize(..4);
    let link = |_| json!({"from": random_point(rng), "to": random_point(rng), "cost": rng.u8(1..3), "both_ways": rng.bool()});
    (0..count).map(link).collect()
}

fn random_barriers(rng: &mut Rng) -> Vec<Value> {
    let count = rng.usize(..3);
    let barrier = |_| {
        let [x, y, z] = random_point(rng);
        json!({"from": [x, y, z], "to": [x + 1, y, z], "both_ways": rng.bool()})
    };
    (0..count).map(barrier).collect()
}

fn random_map(rng: &mut Rng) -> Value {
    let topology = rng.choice(["square", "hex_odd_r", "hex_even_r", "hex_odd_q", "hex_even_q"]);
    let floors = vec![json!({"rows": ["....", "...."]}); FLOORS];
    json!({"floors": floors, "topology": topology, "links": random_links(rng), "barriers": random_barriers(rng)})
}

fn random_patch(rng: &mut Rng) -> Value {
    let mut removed_links = random_links(rng);
    removed_links.iter_mut().step_by(2).for_each(|link| link["cost"] = Value::Null);
    json!({
        "edits": [{"at": random_point(rng), "tile": rng.choice(['.', '.', '#'])}],
        "links": {"add": random_links(rng), "remove": removed_links},
        "barriers": {"add": random_barriers(rng), "remove": random_barriers(rng)},
    })
}

/// The model is a server that gets the same writes, and never stores or replays one.
#[test]
fn random_writes_and_forks_are_the_same_after_a_restart() {
    const NAMES: [&str; 4] = ["a", "b", "c", "d"];
    let (mut rng, home, model) = (Rng::with_seed(1), TempDir::new().unwrap(), Server::start());
    for round in 0..12 {
        let server = Server::in_folder(home.path(), &[]);
        for name in model.names() {
            assert_eq!(server.document(&name), model.document(&name), "round {round}");
            let request = json!({"map": name, "start": random_point(&mut rng), "goal": random_point(&mut rng)});
            let cost = model.post("/path", &request).expect(200)["cost"].take();
            assert_has(&server.post("/path", &request).expect(200), json!({"cost": cost}));
        }
        for step in 0..40 {
            let (method, name, body) = match rng.u8(..30) {
                _ if round == 0 && step < NAMES.len() => ("PUT", NAMES[step], random_map(&mut rng)),
                0 => ("PUT", NAMES[step % 4], random_map(&mut rng)),
                1..=3 => ("PUT", NAMES[step % 4], json!({"from": rng.choice(NAMES)})),
                _ => ("PATCH", NAMES[step % 4], random_patch(&mut rng)),
            };
            for twin in [&server, &model] {
                let reply =
                    twin.send(method, &format!("/maps/{name}"), &[], body.to_string().as_bytes());
                assert!(reply.status < 300, "{}", reply.text());
            }
        }
    }
}
