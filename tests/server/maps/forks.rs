//! Forks, and maps that expire.

use std::thread::sleep;
use std::time::Duration;

use rusqlite::Connection;
use serde_json::json;
use tempfile::TempDir;

use super::{Maps, version};
use crate::asking::eventually;
use crate::harness::Server;

#[test]
fn a_fork_is_edited_apart_from_its_source_and_outlives_it() {
    let home = TempDir::new().unwrap();
    let server = Server::in_folder(home.path(), &[]);
    server.create("arena", json!({"rows": ["...."]}));
    server.set_tile("arena", [0, 0], '#');
    server.post("/maps", &json!({"name": "match", "from": "arena"})).expect(201);
    server.create("rematch", json!({"from": "match", "edits": [{"at": [3, 0], "tile": "#"}]}));
    server.create("straight", json!({"from": "arena", "movement": {"diagonal": "never"}}));
    server.set_tile("arena", [1, 0], '#');
    server.set_tile("match", [2, 0], '#');
    assert_eq!(server.document("arena")["rows"], json!(["##.."]));
    server.delete("/maps/arena").expect(204);

    let check = |server: Server| {
        for (name, row) in [("match", "#.#."), ("rematch", "#..#"), ("straight", "#...")] {
            assert_eq!(server.document(name)["rows"], json!([row]), "{name}");
        }
        assert_eq!(server.summary("straight")["movement"]["diagonal"], "never");
    };
    check(server);
    check(Server::in_folder(home.path(), &[]));
}

#[test]
fn putting_a_fork_over_a_map_resets_it() {
    let server = Server::start();
    server.create("arena", json!({"rows": [".."]}));
    server.create("match", json!({"from": "arena"}));
    server.set_tile("match", [0, 0], '#');
    assert_eq!(server.put("/maps/match", &json!({"from": "arena"})).expect(200)["walkable"], 2);
    assert_eq!(server.put("/maps/match", &json!({"from": "match"})).expect(200)["walkable"], 2);
    assert_eq!(
        server.put("/maps/match", &json!({"from": "gone"})).problem(404, "map_not_found")["field"],
        "/from"
    );
}

#[test]
fn a_map_expires_and_its_name_and_stored_bytes_are_freed() {
    let home = TempDir::new().unwrap();
    let server = Server::in_folder(home.path(), &[]);
    let created = server.create("match", json!({"rows": ["."], "ttl_s": 0.2}));
    eventually("the map expires", || server.get("/maps/match").status == 404);
    assert_eq!(server.names(), [""; 0]);
    server.patch("/maps/match", &json!({})).problem(404, "map_not_found");
    server
        .post("/path", &json!({"map": "match", "start": [0, 0], "goal": [0, 0]}))
        .problem(404, "map_not_found");

    let store = Connection::open(home.path().join("gridroute.db")).unwrap();
    let mut revisions = store.prepare("SELECT 1 FROM revisions").unwrap();
    eventually("its bytes are deleted", || !revisions.exists([]).unwrap());
    let again = server.post("/maps", &json!({"name": "match", "rows": ["."]})).expect(201);
    assert!(version(&again) > version(&created));
}

#[test]
fn every_write_renews_the_time_to_live() {
    let server = Server::start();
    let expiry = |summary: serde_json::Value| {
        humantime::parse_rfc3339(summary["expires_at"].as_str().unwrap()).unwrap()
    };
    let created = expiry(server.create("match", json!({"rows": ["."], "ttl_s": 3600})));
    sleep(Duration::from_millis(5));
    assert_eq!(expiry(server.patch("/maps/match", &json!({"dry_run": true})).expect(200)), created);
    let renewed = expiry(server.patch("/maps/match", &json!({})).expect(200));
    assert!(renewed > created);
    assert!(expiry(server.patch("/maps/match", &json!({"ttl_s": 600})).expect(200)) < created);
    assert_eq!(server.set_tile("match", [0, 0], '#')["ttl_s"], 600.0);

    assert!(server.create("fork", json!({"from": "match"})).get("expires_at").is_none());
    assert!(
        server.put("/maps/match", &json!({"rows": ["."]})).expect(200).get("expires_at").is_none()
    );
}

#[test]
fn time_runs_on_while_the_server_is_down() {
    let home = TempDir::new().unwrap();
    let server = Server::in_folder(home.path(), &[]);
    let long = server.create("long", json!({"rows": ["."], "ttl_s": 3600}));
    server.create("short", json!({"rows": ["."], "ttl_s": 0.2}));
    server.kill();
    sleep(Duration::from_millis(250));
    let server = Server::in_folder(home.path(), &[]);
    assert_eq!(server.names(), ["long"]);
    assert_eq!(server.summary("long")["expires_at"], long["expires_at"]);
}
