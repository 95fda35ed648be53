//! `POST /navmesh/path` and `GET /maps/{name}/navmesh`.

use std::f64::consts::SQRT_2;

use serde_json::{Value, json};

use crate::asking::{assert_has, keep, merged};
use crate::harness::Server;

const PATH: &str = "/navmesh/path";

/// A wall that reaches the bottom, and a cell that is sealed off but for a corner.
fn yard() -> Value {
    json!({"rows": [".....", ".#..#", ".#.#."], "terrain": {".": 10}})
}

fn around_the_wall(options: Value) -> Value {
    merged(&json!({"start": [0, 1], "goal": [2, 1]}), options)
}

#[test]
fn a_path_bends_at_corners_and_costs_its_length_times_the_terrain() {
    let server = Server::holding(yard());
    let expected = json!({
        "status": "found", "path": [[0, 1], [0.5, 0.5], [1.5, 0.5], [2, 1]],
        "length": 1.0 + SQRT_2, "cost": 10.0 + 10.0 * SQRT_2, "algorithm": "navmesh", "optimal": true,
    });
    let harmless = json!({"smooth": true, "output": "cells", "algorithm": "NavMesh", "trace": false, "within": null});
    for options in [json!({}), json!({"start": {"x": 0, "y": 1.0}, "goal": [2, 1, 0]}), harmless] {
        assert_has(&server.ask(PATH, around_the_wall(options)), expected.clone());
    }
    let fractional = server.ask(PATH, json!({"start": [0.1, -0.3], "goal": [4.5, 0.2]}));
    assert_eq!(fractional["path"], json!([[0.1, -0.3], [4.5, 0.2]]));
    let still = server.ask(PATH, json!({"start": [0.5, 1], "goal": [0.5, 1]}));
    assert_has(&still, json!({"status": "found", "path": [[0.5, 1]], "cost": 0}));
}

#[test]
fn no_path_is_an_answer() {
    let server = Server::holding(merged(&yard(), json!({"movement": {"diagonal": "always"}})));
    let none = json!({"path": [], "cost": null, "length": null, "optimal": false});
    for (options, expected) in [
        (
            json!({"start": [1, 1.5], "goal": [1, 1]}),
            json!({"status": "start_blocked", "expanded": 0}),
        ),
        (json!({"goal": [1.49, 1]}), json!({"status": "goal_blocked", "expanded": 0})),
        (json!({"goal": [4, 2]}), json!({"status": "unreachable", "expanded": 0})),
        (json!({"max_cost": 24.1}), json!({"status": "too_costly"})),
        (json!({"max_expanded": 1}), json!({"status": "out_of_budget", "expanded": 1})),
    ] {
        assert_has(&server.ask(PATH, around_the_wall(options)), merged(&none, expected));
    }
}

#[test]
fn the_options_of_a_route_apply() {
    let server = Server::holding(yard());
    for (options, expected) in [
        (json!({"goal": null, "goals": [[2, 1], [1, 1], [2, 0]]}), json!({"goal_index": 2})),
        (
            json!({"goal": [4, 0], "via": [[0, 0]]}),
            json!({"path": [[0, 1], [0, 0], [4, 0]], "cost": 50}),
        ),
        (
            json!({"goal": [0.7, 1], "snap": 0.2}),
            json!({"status": "found", "path": [[0, 1], [0.5, 1]]}),
        ),
        (
            json!({"start": [2, 1], "goal": [4, 2], "partial": true}),
            json!({"status": "partial", "reason": "unreachable", "path": [[2, 1], [3.5, 1.5]], "optimal": false}),
        ),
        (
            json!({"max_steps": 1, "step_costs": true}),
            json!({"path": [[0, 1], [0.5, 0.5]], "step_costs": [0, 5.0 * SQRT_2], "truncated": true}),
        ),
    ] {
        assert_has(&server.ask(PATH, around_the_wall(options)), expected);
    }
    let bare = server.ask(PATH, around_the_wall(json!({"output": "none"})));
    assert!(bare.get("path").is_none() && bare["cost"].is_number(), "{bare}");
}

#[test]
fn a_time_limit_stops_the_build_and_the_next_request_finishes_it() {
    let rows = Vec::from_iter((0..80).map(|y| [".#", ".."][y % 2].repeat(40)));
    let server = Server::holding(json!({"rows": rows}));
    assert_eq!(
        server.ask(PATH, around_the_wall(json!({"timeout_ms": 0})))["status"],
        "out_of_budget"
    );
    assert_has(&server.ask(PATH, around_the_wall(json!({}))), json!({"length": 2}));
}

#[test]
fn each_agent_and_each_version_has_its_own_mesh() {
    let profiles = json!({"profiles": {"ghost": {"terrain": {"#": 10}}}});
    let server = Server::holding(merged(&yard(), profiles));
    for (options, expected) in [
        (json!({}), json!({"length": 1.0 + SQRT_2})),
        (json!({"profile": "ghost"}), json!({"cost": 20})),
        (json!({"terrain": {"default": 1}}), json!({"cost": 2})),
        (json!({"size": 2}), json!({"status": "start_blocked"})),
        (json!({"avoid": [{"at": [1, 0]}]}), json!({"status": "unreachable"})),
        (json!({"avoid": [{"at": [0, 1]}]}), json!({"length": 1.0 + SQRT_2})),
    ] {
        assert_has(&server.ask(PATH, around_the_wall(options)), expected);
    }
    let opening = json!({"edits": [{"at": [1, 1], "tile": "."}]});
    let version = &server.patch("/maps/m", &opening).expect(200)["version"];
    let answer = server.ask(PATH, around_the_wall(json!({"min_version": version})));
    assert_has(&answer, json!({"path": [[0, 1], [2, 1]], "map_version": version}));
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let server = Server::holding(yard());
    for (options, code, field) in [
        (json!({"start": [-0.6, 0]}), "out_of_bounds", "/start"),
        (json!({"goal": null, "goals": [[0, 0], [0, 1e300]]}), "out_of_bounds", "/goals/1"),
        (json!({"goal": null}), "invalid_request", "/goal"),
        (json!({"goal": [1]}), "invalid_request", "/goal"),
        (json!({"goal": [0, 0, 1]}), "unsupported", "/goal"),
        (json!({"goals": [[0, 0]]}), "invalid_request", "/goals"),
        (json!({"max_cost": -1}), "invalid_request", "/max_cost"),
        (json!({"timeout_ms": -1}), "invalid_request", "/timeout_ms"),
        (json!({"profile": "boat"}), "invalid_request", "/profile"),
        (json!({"via": [[3.5, 1.5]]}), "unsupported", "/via/0"),
        (json!({"algorithm": "jps"}), "unsupported", "/algorithm"),
        (json!({"heuristic": "octile"}), "unsupported", "/heuristic"),
        (json!({"weight": 2}), "unsupported", "/weight"),
        (json!({"within": 2}), "unsupported", "/within"),
        (json!({"within": 2, "flee": true}), "unsupported", "/flee"),
        (json!({"trace": true}), "unsupported", "/trace"),
        (json!({"avoid": [{"at": [2, 0], "extra_cost": 1}]}), "unsupported", "/avoid"),
    ] {
        server.refuses(PATH, around_the_wall(options), code, field);
    }
    server
        .query(PATH, around_the_wall(json!({"via": vec![[0, 0]; 1001]})))
        .problem(413, "too_large");
    server.query(PATH, around_the_wall(json!({"map": "other"}))).problem(404, "map_not_found");
}

#[test]
fn a_map_of_uneven_cost_has_no_mesh() {
    let server = Server::holding(keep());
    server.refuses(PATH, json!({"start": [0, 0], "goal": [1, 0]}), "unsupported", "/map");
    server.get("/maps/m/navmesh").problem(422, "unsupported");
}

/// The area that the polygons cover, which is negative if they wind the wrong way.
fn area(mesh: &Value) -> f64 {
    let polygons: Vec<Vec<[f64; 2]>> = serde_json::from_value(mesh["polygons"].clone()).unwrap();
    let edges = polygons.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    edges.map(|(a, b)| (a[0] * b[1] - a[1] * b[0]) / 2.0).sum()
}

#[test]
fn the_polygons_cover_what_the_agent_can_walk_on() {
    let server =
        Server::holding(merged(&yard(), json!({"profiles": {"ghost": {"terrain": {"#": 10}}}})));
    let mesh = |query: &str| server.get(&format!("/maps/m/navmesh{query}")).expect(200);
    let own = mesh("");
    assert_eq!(area(&own), 11.0);
    let neighbours: Vec<Vec<i64>> = serde_json::from_value(own["neighbours"].clone()).unwrap();
    for (polygon, beyond) in neighbours.iter().enumerate() {
        assert_eq!(beyond.len(), own["polygons"][polygon].as_array().unwrap().len());
        let is_mutual =
            |&other: &i64| other == -1 || neighbours[other as usize].contains(&(polygon as i64));
        assert!(beyond.iter().all(is_mutual), "{own}");
    }
    assert_has(&mesh("?profile=ghost"), json!({"neighbours": [[-1, -1, -1, -1]]}));
    assert_eq!(area(&mesh("?terrain=%7B%22%23%22:10%7D&profile=")), 15.0);
    assert_eq!(area(&mesh(&format!("?size=2&min_version={}", own["map_version"]))), 1.0);
    assert_has(&mesh("?size=3"), json!({"polygons": [], "neighbours": []}));
    for query in ["size=0", "size=x", "terrain=3", "profile=boat", "min_version=-1", "avoid=1"] {
        server.get(&format!("/maps/m/navmesh?{query}")).problem(422, "invalid_request");
    }
    server.get("/maps/other/navmesh").problem(404, "map_not_found");
}

#[test]
fn a_current_copy_of_the_polygons_is_not_sent_again() {
    let server = Server::holding(yard());
    let first = server.get("/maps/m/navmesh");
    let headers = [("If-None-Match", first.header("etag").unwrap())];
    assert_eq!(server.send("GET", "/maps/m/navmesh", &headers, b"").status, 304);
    server.hold(&yard());
    assert_eq!(server.send("GET", "/maps/m/navmesh", &headers, b"").status, 200);
}
