//! Versions: `If-Match`, `If-None-Match` and `min_version`.

use std::thread;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Maps, assert_mentions, version};
use crate::harness::Server;

#[test]
fn every_write_honours_if_match() {
    let server = Server::start();
    let open = json!({"rows": ["."]});
    server.send_if("PUT", "/maps/m", ("if-match", "*"), &open).problem(412, "version_mismatch");
    server.create("m", open.clone());
    for (method, body, status) in
        [("PUT", open, 200), ("PATCH", json!({}), 200), ("DELETE", Value::Null, 204)]
    {
        let current = version(&server.summary("m"));
        for stale in [format!("\"{}\"", current + 1), "\"soon\"".to_owned(), String::new()] {
            let problem = server
                .send_if(method, "/maps/m", ("if-match", &stale), &body)
                .problem(412, "version_mismatch");
            assert_mentions(&problem["detail"], &format!("version {current}"));
        }
        server
            .send_if(method, "/maps/m", ("if-match", &format!("\"{current}\"")), &body)
            .expect(status);
    }
}

#[test]
fn if_match_takes_lists_a_star_and_tags_as_shells_and_proxies_leave_them() {
    let server = Server::start();
    server.create("m", json!({"rows": ["."]}));
    for tag in ["\"9\", \"1\"", "2", "W/\"3\"", "*"] {
        server.send_if("PATCH", "/maps/m", ("if-match", tag), &json!({})).expect(200);
    }
}

#[test]
fn if_none_match_guards_a_put_and_spares_a_download() {
    let server = Server::start();
    let put = || server.send_if("PUT", "/maps/m", ("if-none-match", "*"), &json!({"rows": ["."]}));
    put().expect(201);
    put().problem(412, "version_mismatch");
    let download =
        || server.send_if("GET", "/maps/m/document", ("if-none-match", "\"1\""), &Value::Null);
    download().expect(304);
    server.set_tile("m", [0, 0], '#');
    assert_eq!((download().status, download().header("etag")), (200, Some("\"2\"")));
}

#[test]
fn of_writers_who_race_from_one_version_exactly_one_wins() {
    let home = TempDir::new().unwrap();
    let server = Server::in_folder(home.path(), &[]);
    server.create("m", json!({"rows": ["."]}));
    for round in 1..=10 {
        let patch = || {
            server
                .send_if("PATCH", "/maps/m", ("if-match", &format!("\"{round}\"")), &json!({}))
                .status
        };
        let mut statuses = thread::scope(|scope| {
            [(); 6].map(|()| scope.spawn(patch)).map(|racer| racer.join().unwrap())
        });
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 412, 412, 412, 412, 412]);
    }
}

#[test]
fn min_version_waits_for_a_write_and_for_a_map_not_seen_yet() {
    let server = Server::with(&["--version-wait-ms", "50000"]);
    thread::scope(|scope| {
        let request = json!({"map": "m", "start": [0, 0], "goal": [1, 0], "min_version": 2});
        let server = &server;
        let query = scope.spawn(move || server.post("/path", &request).expect(200));
        server.create("other", json!({"rows": ["."]}));
        server.create("m", json!({"rows": [".."]}));
        server.set_tile("m", [1, 0], '#');
        let route = query.join().unwrap();
        assert_eq!((&route["map_version"], &route["status"]), (&json!(2), &json!("goal_blocked")));
    });
}

#[test]
fn a_version_that_does_not_come_is_a_503() {
    let server = Server::with(&["--version-wait-ms", "20"]);
    server.create("m", json!({"rows": [".."]}));
    let query = |map: &str, min_version: u64| {
        server.post(
            "/path",
            &json!({"map": map, "start": [0, 0], "goal": [1, 0], "min_version": min_version}),
        )
    };
    query("m", 1).expect(200);
    assert_mentions(&query("m", 2).problem(503, "version_not_reached")["detail"], "at version 1");
    query("unseen", 1).problem(503, "version_not_reached");
}
