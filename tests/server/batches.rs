//! `/paths`.

use serde_json::{Value, json};

use crate::asking::{assert_has, keep, merged};
use crate::harness::Server;

fn results(server: &Server, batch: Value) -> Vec<Value> {
    server.ask("/paths", batch)["results"].as_array().unwrap().clone()
}

#[test]
fn results_come_in_order_at_any_size() {
    let server = Server::holding(json!({"width": 3000, "height": 1}));
    for count in [0, 1, 2, 7, 64, 65, 1001, 3000] {
        let queries: Vec<_> = (0..count).map(|x| json!({"goal": [x, 0]})).collect();
        let results =
            results(&server, json!({"start": [0, 0], "output": "none", "queries": queries}));
        assert!(results.iter().all(|result| result["elapsed_us"].is_number()));
        assert!(results.iter().map(|result| result["cost"].as_u64().unwrap()).eq(0..count));
    }
}

#[test]
fn an_items_field_replaces_the_default() {
    let server = Server::holding(keep());
    let cases = [
        (json!({}), json!({"status": "too_costly", "algorithm": "dijkstra"})),
        (json!({"max_cost": null}), json!({"status": "too_costly"})),
        (json!({"max_cost": 7, "algorithm": "astar"}), json!({"cost": 7, "algorithm": "astar"})),
        (json!({"start": [3, 2]}), json!({"cost": 2})),
        (json!({"goals": [[3, 0], [1, 0]]}), json!({"cost": 1, "goal_index": 1})),
        (json!({"terrain": {"~": 1}}), json!({"cost": 5})),
    ];
    let queries: Vec<_> = cases.iter().map(|(query, _)| query).collect();
    let batch = json!({"start": [0, 0], "goal": [3, 0], "algorithm": "dijkstra", "max_cost": 6, "queries": queries});
    for (result, (_, expected)) in results(&server, batch).iter().zip(cases.clone()) {
        assert_has(result, expected);
    }

    let batch = json!({"start": [0, 0], "goals": [[3, 0]], "queries": [{"goal": [1, 0]}]});
    let result = &results(&server, batch)[0];
    assert!(result["cost"] == 1 && result.get("goal_index").is_none(), "{result}");
}

#[test]
fn a_bad_item_fails_alone_and_is_pointed_at() {
    let server = Server::holding(keep());
    let good = json!({"start": [0, 0], "goal": [3, 0]});
    for (bad, code, field) in [
        (merged(&good, json!({"goal": [9, 9]})), "out_of_bounds", "/queries/1/goal"),
        (merged(&good, json!({"gaol": [1, 1]})), "invalid_request", "/queries/1/gaol"),
        (merged(&good, json!({"map": "m"})), "invalid_request", "/queries/1/map"),
        (json!({"goal": [3, 0]}), "invalid_request", "/queries/1/start"),
        (json!([[0, 0], [3, 0]]), "invalid_request", "/queries/1"),
        (json!(null), "invalid_request", "/queries/1"),
    ] {
        let results = results(&server, json!({"queries": [good, bad, good]}));
        assert_eq!([&results[0]["cost"], &results[2]["cost"]], [7, 7]);
        assert_eq!(results[1]["status"], "error");
        assert_has(&results[1]["error"], json!({"status": 422, "code": code, "field": field}));
    }
}

#[test]
fn a_bad_default_is_pointed_at_where_it_stands() {
    let server = Server::holding(keep());
    let batch = json!({"start": [0, 0], "goal": [9, 9], "queries": [{}, {"goal": [3, 0]}]});
    let results = results(&server, batch);
    assert_has(&results[0]["error"], json!({"code": "out_of_bounds", "field": "/goal"}));
    assert_eq!(results[1]["cost"], 7);
    server.refuses(
        "/paths",
        json!({"algorithm": "fastest", "queries": []}),
        "invalid_request",
        "/algorithm",
    );
    server.refuses("/paths", json!({}), "invalid_request", "/queries");
}

#[test]
fn the_timeout_covers_the_whole_batch() {
    let server = Server::holding(json!({"width": 256, "height": 256}));
    let queries = vec![json!({"timeout_ms": 60_000}); 10_000];
    let batch = json!({"start": [0, 0], "goal": [255, 255], "algorithm": "dijkstra", "output": "none", "timeout_ms": 50, "queries": queries});
    assert_eq!(results(&server, batch)[9_999]["status"], "out_of_budget");
}

#[test]
fn a_batch_and_its_answer_have_limits() {
    let server = Server::with(&["--max-batch", "3", "--max-answer", "16KiB"]);
    server.hold(&json!({"width": 1000, "height": 1}));
    let batch = |count, goal| json!({"start": [0, 0], "goal": [goal, 0], "queries": vec![json!({}); count]});
    assert_eq!(results(&server, batch(3, 1)).len(), 3);
    assert_eq!(results(&server, batch(1, 999)).len(), 1);
    for (batch, flag) in [(batch(4, 1), "--max-batch"), (batch(3, 999), "--max-answer")] {
        let problem = server.query("/paths", batch).problem(413, "too_large");
        assert!(problem["detail"].to_string().contains(flag), "{problem}");
    }
}

#[test]
fn nothing_of_one_query_reaches_the_next() {
    let server = Server::holding(keep());
    let kinds = [
        json!({}),
        json!({"start": [3, 2]}),
        json!({"goal": [1, 0]}),
        json!({"start": [0, 2], "goal": [9, 9]}),
        json!({"start": [1, 1], "goal": [0, 0], "max_cost": 0.5}),
    ];
    let mut random = fastrand::Rng::with_seed(3);
    let picks: Vec<usize> = (0..2000).map(|_| random.usize(..kinds.len())).collect();
    let queries: Vec<_> = picks.iter().map(|&pick| &kinds[pick]).collect();
    for defaults in
        [json!({}), json!({"start": [0, 0], "goal": [3, 0]}), json!({"goals": [[3, 1], [0, 1]]})]
    {
        let alone = kinds.clone().map(|kind| {
            let replaced = if kind["goal"].is_null() { json!({}) } else { json!({"goals": null}) };
            server.query("/path", merged(&merged(&defaults, replaced), kind)).json()
        });
        let results = results(&server, merged(&defaults, json!({"queries": queries})));
        for (result, &pick) in results.iter().zip(&picks) {
            let result = result.get("error").unwrap_or(result);
            for member in ["status", "cost", "goal_index", "detail"] {
                assert_eq!(result[member], alone[pick][member], "{result}");
            }
        }
    }
}
