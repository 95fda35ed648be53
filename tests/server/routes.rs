//! `/path` and `/line-of-sight`: each field reaches the search, and each result the answer.

use serde_json::{Value, json};

use crate::asking::{assert_has, keep, merged};
use crate::harness::Server;

/// From corner to corner of [`keep`], with more options.
fn across(options: Value) -> Value {
    merged(&json!({"start": [0, 0], "goal": [3, 0]}), options)
}

/// Two rows, so that there is one cheapest way round the wall.
fn hook() -> Value {
    json!({"rows": [".##.", "...."], "movement": {"diagonal": "never"}})
}

#[test]
fn an_answer_has_its_fields_and_no_others() {
    let server = Server::start();
    let version = server.hold(&hook());
    let answer = server.ask("/path", across(json!({"algorithm": "astar"})));
    let expected = json!({
        "status": "found", "path": [[0, 0], [0, 1], [1, 1], [2, 1], [3, 1], [3, 0]], "cost": 5, "length": 5,
        "algorithm": "astar", "optimal": true, "map_version": version,
    });
    let measured = json!({"expanded": answer["expanded"], "elapsed_us": answer["elapsed_us"]});
    assert_eq!(answer, merged(&expected, measured));
}

#[test]
fn options_shape_the_answer() {
    let server = Server::holding(hook());
    for (options, expected) in [
        (json!({"output": "waypoints"}), json!({"path": [[0, 0], [0, 1], [3, 1], [3, 0]]})),
        (json!({"smooth": true}), json!({"status": "found", "optimal": false})),
        (json!({"algorithm": "line"}), json!({"status": "obstructed", "path": [], "cost": null})),
        (json!({"goal": [1, 0]}), json!({"status": "goal_blocked", "length": null})),
        (json!({"max_cost": 5}), json!({"status": "found"})),
        (json!({"max_cost": 4.9}), json!({"status": "too_costly"})),
        (json!({"algorithm": "dijkstra", "max_expanded": 2}), json!({"status": "out_of_budget"})),
        (
            json!({"algorithm": "bfs", "max_expanded": 2, "partial": true}),
            json!({"status": "partial", "reason": "out_of_budget"}),
        ),
        (json!({"algorithm": "astar", "weight": 2}), json!({"optimal": false})),
        (
            json!({"algorithm": "astar", "heuristic": "manhattan", "movement": {"diagonal": "always"}}),
            json!({"optimal": false}),
        ),
        (json!({"timeout_ms": 1e18}), json!({"status": "found"})),
        (json!({"step_costs": true}), json!({"step_costs": [0, 1, 2, 3, 4, 5]})),
        (json!({"max_steps": 1}), json!({"path": [[0, 0], [0, 1]], "cost": 5, "truncated": true})),
        (json!({"max_steps": 5}), json!({"truncated": false})),
        (json!({"within": 1}), json!({"cost": 4})),
        (json!({"within": 3}), json!({"cost": 0})),
        (json!({"within": 3, "in_sight": true}), json!({"cost": 4})),
        (json!({"goal": [0, 0], "flee": true, "within": 2}), json!({"cost": 3})),
        (json!({"goal": [0, 1], "via": [[3, 0]]}), json!({"cost": 9})),
        (json!({"start": [1, 0], "snap": 1}), json!({"status": "found"})),
        (
            json!({"goal": null, "goals": [[1, 0], [3, 0], [2, 1]]}),
            json!({"cost": 3, "goal_index": 2}),
        ),
    ] {
        println!("with {options}");
        assert_has(&server.ask("/path", across(options)), expected);
    }
    let bare = server.ask("/path", across(json!({"output": "none"})));
    assert!(bare.get("path").is_none() && bare["cost"] == 5);
    let traced = server.ask("/path", across(json!({"algorithm": "dijkstra", "trace": true})));
    assert_eq!(traced["explored"][1], json!([0, 1]));
    assert_eq!(traced["expanded"], traced["explored"].as_array().unwrap().len());
}

#[test]
fn a_route_stops_at_its_own_timeout() {
    let server = Server::holding(json!({"width": 2048, "height": 2048}));
    let request =
        json!({"start": [0, 0], "goal": [2047, 2047], "algorithm": "dijkstra", "timeout_ms": 0.1});
    assert_has(&server.ask("/path", request), json!({"status": "out_of_budget"}));
}

#[test]
fn a_bad_option_is_pointed_at() {
    let server = Server::holding(keep());
    for (options, code, field) in [
        (json!({"start": null}), "invalid_request", "/start"),
        (json!({"goal": null}), "invalid_request", "/goal"),
        (json!({"goals": [[1, 0]]}), "invalid_request", "/goals"),
        (json!({"goal": null, "goals": []}), "invalid_request", "/goals"),
        (json!({"start": [0]}), "invalid_request", "/start"),
        (json!({"start": [0.5, 0]}), "invalid_request", "/start/0"),
        (json!({"start": [-1, 0]}), "out_of_bounds", "/start"),
        (json!({"goal": [4, 0]}), "out_of_bounds", "/goal"),
        (json!({"goal": [0, 0, 1]}), "out_of_bounds", "/goal"),
        (json!({"goal": [i32::MAX, i32::MIN]}), "out_of_bounds", "/goal"),
        (json!({"goal": null, "goals": [[0, 0], [0, 3]]}), "out_of_bounds", "/goals/1"),
        (json!({"goal": null, "goals": [[0, 3]]}), "out_of_bounds", "/goals/0"),
        (json!({"via": [[0, 3]]}), "out_of_bounds", "/via/0"),
        (json!({"algorithm": "fastest"}), "invalid_request", "/algorithm"),
        (json!({"algorithm": "jps"}), "unsupported", "/algorithm"),
        (json!({"algorithm": "astar", "weight": 0.5}), "invalid_request", "/weight"),
        (json!({"max_cost": -1}), "invalid_request", "/max_cost"),
        (json!({"max_expanded": -1}), "invalid_request", "/max_expanded"),
        (json!({"timeout_ms": -1}), "invalid_request", "/timeout_ms"),
        (json!({"within": -1}), "invalid_request", "/within"),
        (json!({"smooth": "yes"}), "invalid_request", "/smooth"),
        (json!({"map": 7}), "invalid_request", "/map"),
    ] {
        println!("with {options}");
        server.refuses("/path", across(options), code, field);
    }
}

#[test]
fn a_clear_line_has_a_null_obstacle() {
    let server = Server::holding(keep());
    let sight = server.ask("/line-of-sight", json!({"start": [0, 1], "goal": [3, 1]}));
    assert_has(&sight, json!({"visible": true, "blocked_at": null}));
    server.refuses("/line-of-sight", across(json!({"goal": [4, 0]})), "out_of_bounds", "/goal");
}
