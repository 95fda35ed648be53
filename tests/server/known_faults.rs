//! Small maps on which pathfinders are known to go wrong, under every algorithm that applies.

use serde_json::{Value, json};

use crate::asking::{assert_has, merged};
use crate::harness::Server;

const EXACT: [&str; 5] = ["auto", "astar", "dijkstra", "jps", "index"];
/// These find a route whenever there is one, but not always the cheapest.
const COMPLETE: [&str; 3] = ["bfs", "greedy", "theta"];

fn rows(rows: &[&str], diagonal: &str) -> Value {
    json!({"rows": rows, "movement": {"diagonal": diagonal}})
}

fn route(start: [i32; 2], goal: [i32; 2]) -> Value {
    json!({"start": start, "goal": goal})
}

fn found(cost: f64) -> Value {
    json!({"status": "found", "cost": cost})
}

fn unreachable() -> Value {
    json!({"status": "unreachable", "expanded": 0, "path": [], "cost": null, "length": null})
}

/// Exact algorithms must give all of `expected`, and the others its status. `except` lists those
/// that must refuse.
#[track_caller]
fn check_except(except: &[&str], map: Value, request: Value, expected: Value) -> Server {
    let server = Server::holding(map);
    server.await_index();
    for algorithm in EXACT.into_iter().chain(COMPLETE) {
        println!("under {algorithm}");
        let request = merged(&request, json!({"algorithm": algorithm}));
        if except.contains(&algorithm) {
            server.query("/path", request).problem(422, "unsupported");
        } else if EXACT.contains(&algorithm) {
            assert_has(&server.ask("/path", request), expected.clone());
        } else {
            assert_has(&server.ask("/path", request), json!({"status": expected["status"]}));
        }
    }
    let line = server.query("/path", merged(&request, json!({"algorithm": "line"})));
    if expected["status"] != "found" && line.status == 200 {
        assert_ne!(line.json()["status"], "found");
    }
    server
}

#[track_caller]
fn check(map: Value, request: Value, expected: Value) -> Server {
    check_except(&[], map, request, expected)
}

#[track_caller]
fn check_uneven(map: Value, terrain: Value, request: Value, expected: Value) -> Server {
    check_except(&["jps"], merged(&map, json!({"terrain": terrain})), request, expected)
}

const DEFAULT: &str = "no_corner_cutting";
const ROOT_2: f64 = std::f64::consts::SQRT_2;

#[test]
fn the_classic_10_and_14() {
    let map =
        json!({"width": 5, "height": 3, "terrain": {".": 10}, "movement": {"diagonal_cost": 1.4}});
    let request = route([0, 0], [4, 2]);
    let server = check(map, request.clone(), found(48.0));
    let expanded = |algorithm| {
        server.ask("/path", merged(&request, json!({"algorithm": algorithm})))["expanded"].as_u64()
    };
    assert!(expanded("astar") < expanded("dijkstra"));
}

#[test]
fn x_is_the_column() {
    check(rows(&[".#..", ".#..", "....", "...."], "never"), route([0, 0], [2, 0]), found(6.0));
}

#[test]
fn neighbours_do_not_wrap_round_the_edge() {
    check(rows(&["..#."; 3], "never"), route([3, 0], [0, 1]), unreachable());
}

#[test]
fn a_route_to_the_start_is_one_point() {
    let expected = merged(&found(0.0), json!({"path": [[2, 1]], "length": 0}));
    check(rows(&["...", ".#.", "..."], DEFAULT), route([2, 1], [2, 1]), expected);
}

#[test]
fn a_blocked_start_is_no_trivial_route() {
    check(
        rows(&[".#..", "...."], DEFAULT),
        route([1, 0], [1, 0]),
        json!({"status": "start_blocked"}),
    );
}

#[test]
fn a_blocked_goal_gives_a_partial_route() {
    let map = rows(&[".....", "...#.", "....."], "never");
    let request = merged(&route([0, 1], [3, 1]), json!({"partial": true}));
    let expected = json!({"status": "partial", "reason": "goal_blocked", "cost": 2, "path": [[0, 1], [1, 1], [2, 1]]});
    check(map, request, expected);
}

#[test]
fn corners_follow_the_diagonal_rule() {
    let across = route([0, 0], [1, 1]);
    check(rows(&[".#", ".."], DEFAULT), across.clone(), found(2.0));
    check(rows(&[".#", "#."], "one_side_free"), across.clone(), unreachable());
    check(rows(&[".#", "#."], "always"), across, found(ROOT_2));
}

#[test]
fn the_only_way_in_is_found() {
    let map = rows(&["......", ".####.", ".#..#.", ".#.##.", "......"], "one_side_free");
    check(map, route([0, 0], [3, 2]), found(3.0 + 3.0 * ROOT_2));
}

#[test]
fn a_wall_in_a_corridor_is_not_jumped() {
    check(rows(&["...#..."], "always"), route([0, 0], [6, 0]), unreachable());
}

#[test]
fn a_route_turns_on_open_ground_without_diagonals() {
    check(rows(&["......"; 3], "never"), route([0, 0], [5, 2]), found(7.0));
}

#[test]
fn terrain_cheaper_than_1_is_used() {
    let map = rows(&[".......", ".......", "rrrrrrr"], "never");
    check_uneven(map, json!({"r": 0.25}), route([0, 0], [6, 0]), found(4.75));
}

#[test]
fn the_cell_entered_is_charged() {
    check_uneven(
        rows(&[".35"], "never"),
        json!({"3": 3, "5": 5}),
        route([2, 0], [0, 0]),
        found(4.0),
    );
}

#[test]
fn diagonals_are_not_overestimated() {
    let map = rows(&["......", ".#....", "....#.", "......"], DEFAULT);
    check(map, route([2, 0], [0, 3]), found(3.0 + ROOT_2));
}

#[test]
fn large_costs_do_not_overflow() {
    let terrain = json!({"m": 1e6, ".": 0.001});
    check_uneven(rows(&[".mmmmm"], DEFAULT), json!({"m": 1e6}), route([0, 0], [5, 0]), found(5e6));
    let row = format!(".{}", "m".repeat(8000));
    check_uneven(rows(&[&row], DEFAULT), terrain, route([0, 0], [8000, 0]), found(8e9));
}

#[test]
fn a_route_does_not_wander_on_open_ground() {
    let server =
        Server::holding(json!({"width": 6, "height": 3, "movement": {"diagonal_cost": 1}}));
    server.await_index();
    for algorithm in EXACT {
        let answer =
            server.ask("/path", merged(&route([0, 1], [5, 1]), json!({"algorithm": algorithm})));
        assert_has(&answer, found(5.0));
        if matches!(algorithm, "auto" | "astar") {
            assert_has(&answer, json!({"length": 5}));
        }
    }
}

#[test]
fn ties_fall_the_same_way_alone_in_a_batch_and_on_another_server() {
    let (map, request) = (json!({"width": 10, "height": 5}), route([0, 0], [9, 4]));
    let server = check(map.clone(), request.clone(), found(5.0 + 4.0 * ROOT_2));
    let replica = Server::holding(map);
    for algorithm in ["astar", "dijkstra", "bfs", "greedy", "line", "jps", "theta"] {
        let request = merged(&request, json!({"algorithm": algorithm}));
        let alone = replica.ask("/path", request.clone());
        let batch = server.ask("/paths", json!({"queries": vec![request; 600]}));
        for result in batch["results"].as_array().unwrap() {
            assert_eq!(result["path"], alone["path"], "{algorithm}");
        }
    }
}

#[test]
fn sight_is_the_same_both_ways() {
    let server = Server::holding(rows(&[".......", "....#..", ".......", "......."], DEFAULT));
    for request in [route([1, 0], [5, 2]), route([5, 2], [1, 0])] {
        assert_has(
            &server.ask("/line-of-sight", request),
            json!({"visible": false, "blocked_at": [4, 1]}),
        );
    }
}

#[test]
fn nothing_slips_through_a_diagonal_wall() {
    check(rows(&["...#", "..#.", ".#..", "#..."], DEFAULT), route([0, 0], [3, 3]), unreachable());
}

#[test]
fn smoothing_heeds_terrain() {
    let request = merged(&route([0, 0], [4, 0]), json!({"smooth": true}));
    let expected = merged(&found(2.0 + 2.0 * ROOT_2), json!({"optimal": false}));
    check_uneven(rows(&[".999.", "....."], DEFAULT), json!({"9": 9}), request, expected);
}

#[test]
fn a_big_unit_does_not_take_a_narrow_gap() {
    let map = rows(&["...#...", ".......", "...#...", ".......", ".......", "...#..."], "never");
    let map = merged(&map, json!({"profiles": {"big": {"size": 2}}}));
    for agent in [json!({"size": 2}), json!({"profile": "big"})] {
        check(map.clone(), merged(&route([0, 0], [5, 0]), agent), found(11.0));
    }
}

#[test]
fn the_cheapest_goal_is_chosen_not_the_nearest() {
    let server = Server::holding(rows(&[".#.....", ".#.....", ".#.....", "......."], "never"));
    for algorithm in ["auto", "astar", "dijkstra"] {
        let answer = server.ask(
            "/path",
            json!({"start": [0, 0], "goals": [[2, 0], [3, 3]], "algorithm": algorithm}),
        );
        assert_has(&answer, merged(&found(6.0), json!({"goal_index": 1})));
    }
}

#[test]
fn a_one_way_step_is_not_taken_backwards() {
    let ledge = json!({"barriers": [{"from": [1, 0], "to": [2, 0], "both_ways": false}]});
    let map = merged(&rows(&["......."; 2], "never"), ledge);
    check_except(&["jps"], map.clone(), route([0, 0], [3, 0]), found(5.0));
    check_except(&["jps"], map, route([3, 0], [0, 0]), found(3.0));
}

#[test]
fn a_teleport_behind_the_start_is_not_overlooked() {
    let teleport =
        json!({"links": [{"from": [0, 0], "to": [9, 0], "cost": 1, "both_ways": false}]});
    let map = merged(&rows(&[".........."], "never"), teleport);
    let (there, back) = (json!({"link_steps": [3]}), json!({"link_steps": []}));
    check_except(&["jps"], map.clone(), route([2, 0], [8, 0]), merged(&found(4.0), there));
    check_except(&["jps"], map, route([8, 0], [2, 0]), merged(&found(6.0), back));
}
