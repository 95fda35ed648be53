//! Queries on floors and hexagons.

use serde_json::json;

use crate::asking::assert_has;
use crate::harness::Server;

/// Two corridors, joined by stairs at their left ends.
fn two_floors() -> Server {
    Server::holding(json!({
        "floors": [{"rows": ["..#"]}, {"rows": ["..."]}],
        "links": [{"from": [0, 0], "to": [0, 0, 1], "cost": 2}],
    }))
}

#[test]
fn every_point_of_an_answer_names_its_floor() {
    let server = two_floors();
    let upstairs = json!({"start": [1, 0], "goal": [1, 0, 1]});
    let route =
        json!({"path": [[1, 0, 0], [0, 0, 0], [0, 0, 1], [1, 0, 1]], "cost": 4, "link_steps": [2]});
    assert_has(&server.ask("/paths", json!({"queries": [upstairs]}))["results"][0], route.clone());
    for (path, request, expected) in [
        ("/path", upstairs, route.clone()),
        ("/path/check", json!({"path": route["path"]}), json!({"valid": true, "cost": 4})),
        (
            "/line-of-sight",
            json!({"start": [0, 0], "goal": [2, 0]}),
            json!({"blocked_at": [2, 0, 0]}),
        ),
        (
            "/matrix",
            json!({"sources": [[1, 0]], "targets": [[2, 0], [2, 0, 1]]}),
            json!({"costs": [[null, 5]]}),
        ),
        (
            "/range",
            json!({"start": [0, 0], "max_cost": 2}),
            json!({"cells": [[0, 0, 0], [1, 0, 0], [0, 0, 1]]}),
        ),
        (
            "/field-of-view",
            json!({"start": [1, 0], "radius": 1}),
            json!({"cells": [[0, 0, 0], [1, 0, 0]], "walls": [[2, 0, 0]]}),
        ),
    ] {
        assert_has(&server.ask(path, request), expected);
    }
    server.refuses("/path", json!({"start": [0, 0], "goal": [0, 0, 2]}), "out_of_bounds", "/goal");
}

#[test]
fn a_flow_field_covers_every_floor_or_that_of_its_rect() {
    let server = two_floors();
    let whole = server.ask("/flow-field", json!({"goals": [[1, 0]]}));
    assert_has(
        &whole,
        json!({"rect": [0, 0, 3, 1], "floors": [0, 1], "costs": [1, 0, null, 3, 4, 5], "next": [1, -1, -1, 0, 3, 4]}),
    );
    let cropped = server.ask("/flow-field", json!({"goals": [[1, 0]], "rect": [0, 0, 2, 1, 1]}));
    assert_has(
        &cropped,
        json!({"rect": [0, 0, 2, 1, 1], "floors": [1], "costs": [3, 4], "next": [0, 3]}),
    );
}

#[test]
fn each_hex_layout_has_its_own_six_neighbours() {
    let server = Server::start();
    for (topology, slanting) in [
        ("hex_odd_r", [[2, 0], [2, 2]]),
        ("hex_even_r", [[0, 0], [0, 2]]),
        ("hex_odd_q", [[0, 2], [2, 2]]),
        ("hex_even_q", [[0, 0], [2, 0]]),
    ] {
        server.hold(&json!({"width": 3, "height": 3, "topology": topology}));
        let range = server.ask("/range", json!({"start": [1, 1], "max_cost": 1}));
        let cells: Vec<[i32; 2]> = serde_json::from_value(range["cells"].clone()).unwrap();
        assert!(cells.len() == 7 && slanting.iter().all(|cell| cells.contains(cell)), "{range}");
        let route = server.ask("/path", json!({"start": [1, 1], "goal": slanting[0]}));
        assert_has(&route, json!({"cost": 1, "length": 1}));
    }
    server.refuses(
        "/path",
        json!({"start": [0, 0], "goal": [1, 1], "size": 2}),
        "unsupported",
        "/size",
    );
}
