//! The map document, in both directions.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::harness::Server;

#[test]
fn every_form_of_cells_is_read() {
    let server = Server::start();
    for document in [
        json!({"rows": [".#.", "..#"], "width": 3, "grid": null}),
        json!({"grid": [[0, 1.0, 0], [0, 0, 1]]}),
        json!({"grid": [0, 1, 0, 0, 0, 1], "width": 3, "height": 2.0}),
        json!({"grid": [[5, -7, 5], [5, 5, -7]], "terrain": {"5": 1, "-7": -1}}),
        json!({"costs": [[1, null, 1], [1, 1.0, -3]]}),
        json!({"costs": [1, 0, 1, 1, 1, null], "width": 3, "height": 2}),
        json!({"width": 3, "height": 2, "blocked": [{"x": 2, "y": 1}, [1.0, 0], [1, 0]]}),
        json!({"rows": ["...", "..."], "edits": [{"at": [1, 0], "tile": "#"}, {"rect": [2, 1, 1, 1], "tile": "#"}]}),
        json!([".#.", "..#"]),
        json!([[0, 1, 0], [0, 0, 1]]),
    ] {
        server.reads(format!("{document:#}"), &[], ".#./..#");
    }
    server.reads(
        r##"[[".", "#"], ["\"", "]"]]"##,
        &[("terrain", r#"{"\"": 2, "]": 3}"#)],
        ".#/(2)(3)",
    );
    server.reads("[[2.5, 0]]", &[("values", "costs")], "(2.5)#");
}

#[test]
fn a_fault_is_pointed_at() {
    let server = Server::start();
    for (document, code, field, words) in [
        (json!({"rows": ["..", "."]}), "invalid_map", "/rows/1", "row 1 has 1 cells"),
        (json!({"rows": [[0, 1]]}), "invalid_request", "/rows/0", "expected a string"),
        (json!({"rows": []}), "invalid_map", "/rows", "at least one"),
        (json!({"grid": [[0, 0], [0, 0, 0]]}), "invalid_map", "/grid/1", "row 1 has 3 cells"),
        (json!({"grid": [[0, 0], [0, 0.5]]}), "invalid_map", "/grid/1/1", "`costs`"),
        (json!({"grid": [[0, 0], [0, "0"]]}), "invalid_map", "/grid/1/1", "whole number"),
        (json!({"grid": [[0, 0], 0, [0, 0]]}), "invalid_map", "/grid/1", "not an array"),
        (json!({"grid": [[0], [0], 0]}), "invalid_map", "/grid/2", "not an array"),
        (json!({"grid": [[[0]]]}), "invalid_map", "/grid/0/0", "whole number"),
        (json!({"grid": [0, 0, 0]}), "invalid_map", "/grid", "`width` and `height`"),
        (json!({"costs": [1, 1, 1], "width": 2, "height": 2}), "invalid_map", "/costs", "3 cells"),
        (json!({"costs": [1, 1e9], "width": 1, "height": 2}), "invalid_map", "/costs/1", "1000000"),
        (json!({"rows": [".."], "width": 3}), "invalid_map", "/width", "make it 2"),
        (json!({"rows": [".."], "grid": [[0]]}), "invalid_map", "/grid", "either"),
        (
            json!({"width": 2, "height": 2, "blocked": [[0, 0], [2, 0]]}),
            "out_of_bounds",
            "/blocked/1",
            "[2, 0]",
        ),
        (
            json!({"width": 1_u64 << 40, "height": 1_u64 << 40}),
            "too_large",
            "/width",
            "--max-cells",
        ),
        (
            json!({"rows": [".."], "terain": {}}),
            "invalid_request",
            "/terain",
            "did you mean `terrain`?",
        ),
        (
            json!({"rows": [".."], "terrain": {"~": "3"}}),
            "invalid_request",
            "/terrain/~0",
            "expected a number",
        ),
        (json!({"rows": [".."], "terrain": {"~": 0}}), "invalid_map", "/terrain/~0", "null"),
        (
            json!({"rows": [".."], "movement": {"diagonal": "nevr"}}),
            "invalid_request",
            "/movement/diagonal",
            "`never`?",
        ),
        (
            json!({"rows": [".."], "movement": ["never", 1]}),
            "invalid_request",
            "/movement",
            "object",
        ),
        (
            json!({"rows": [".."], "edits": [{"at": [0, 0]}]}),
            "invalid_request",
            "/edits/0",
            "exactly one",
        ),
        (
            json!({"rows": [".."], "edits": [{"at": [0.5, 0], "cost": 2}]}),
            "invalid_request",
            "/edits/0/at/0",
            "whole",
        ),
    ] {
        assert_eq!(
            server.refuses(document.to_string(), &[], code, words)["field"],
            field,
            "{document}"
        );
    }
    let problem = server.refuses("{\"rows\":\n [\"é.\",]}", &[], "malformed", "not JSON");
    assert_eq!([&problem["line"], &problem["column"]], [2, 8]);
    for (text, cause) in [
        (r#"{"rows": ["."], }"#, "remove the comma"),
        (r#"{"grid": [[0, ]]}"#, "remove the comma"),
        ("{// east wing\n}", "comments"),
        (r#"{"costs": [[-Infinity]]}"#, "Infinity"),
        (r#"{"costs": [[None]]}"#, "or null"),
        (r#"{"rows": ['.']}"#, "double quotes"),
    ] {
        server.refuses(text, &[("format", "json")], "malformed", cause);
    }
    // A field that is wrong does not hide that the whole is not JSON.
    server.refuses(r#"{"rows": 5, "#, &[], "malformed", "not JSON");
}

#[test]
fn a_message_never_repeats_a_huge_input() {
    let server = Server::start();
    let huge = "x".repeat(100_000);
    for document in [
        json!({&huge: 1}),
        json!({"width": huge}),
        json!({"rows": ["."], "terrain": {&huge: 1}}),
        json!({"grid": [[huge]]}),
    ] {
        let reply = server.upload(document.to_string(), &[]);
        assert!(reply.status == 422 && reply.body.len() < 1500, "{}", reply.body.len());
    }
}

/// Edits can put any kind of cell into any form of map, and the document must still hold them all.
#[test]
fn the_document_of_an_edited_map_gives_the_same_answers() {
    let server = Server::start();
    let cells = [
        json!({"tile": "~"}),
        json!({"tile": 12}),
        json!({"tile": "3"}),
        json!({"tile": "\""}),
        json!({"cost": 0.1}),
        json!({"cost": 7}),
        json!({"blocked": true}),
    ];
    for seed in 0..18 {
        let random = &mut Rng::with_seed(seed);
        let mut map = [
            json!({"width": 9, "height": 7}),
            json!({"grid": vec![[0; 9]; 7]}),
            json!({"costs": vec![[1.25; 9]; 7]}),
        ][seed as usize % 3]
            .clone();
        map["terrain"] = json!({"~": 3, "12": 4, "3": 0.5, "\"": null});
        map["movement"] = json!({"diagonal": "One Side-Free", "diagonal_cost": 1.5});
        map["profiles"] = json!({"boat": {"terrain": {"~": 1, "default": 9}, "movement": {"diagonal": "never"}}, "big": {"size": 2}});
        let mut edit = || {
            let mut edit = cells[random.usize(..cells.len())].clone();
            edit["rect"] =
                json!([random.u8(..7), random.u8(..5), random.u8(1..=3), random.u8(1..=3)]);
            edit
        };
        map["edits"] = (0..12).map(|_| edit()).collect();
        let [first, second] = ["a", "b"].map(|name| format!("{name}{seed}"));
        server.put(&format!("/maps/{first}"), &map).expect(201);
        let document = server.get(&format!("/maps/{first}/document")).expect(200);
        server.put(&format!("/maps/{second}"), &document).expect(201);

        let points: Vec<[u8; 2]> = (0..63).map(|cell| [cell % 9, cell / 9]).collect();
        for profile in [Value::Null, json!("boat"), json!("big")] {
            let costs = |map: &str| {
                let queries: Vec<Value> = points
                    .windows(2)
                    .map(|ends| json!({"start": ends[0], "goal": ends[1]}))
                    .collect();
                let answer = server.post("/paths", &json!({"map": map, "profile": profile, "algorithm": "dijkstra", "queries": queries})).expect(200);
                answer["results"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|route| route["cost"].as_f64())
                    .collect::<Vec<_>>()
            };
            assert_eq!(costs(&first), costs(&second), "seed {seed}, {profile}");
        }
    }
}

#[test]
fn floors_links_and_barriers_come_back_in_the_document() {
    let server = Server::start();
    let tower = json!({
        "floors": [{"rows": ["..."]}, {"grid": [[0, 0, 1]]}, {"costs": [[2, 2, 2]]}],
        "links": [{"from": [2, 0], "to": [0, 0, 1], "cost": 5}, {"from": [1, 0, 1], "to": [0, 0, 2], "cost": 7, "both_ways": false}],
        "barriers": [{"from": [1, 0], "to": [0, 0], "both_ways": false}],
    });
    server.put("/maps/a", &tower).expect(201);
    server.put("/maps/b", &server.get("/maps/a/document").expect(200)).expect(201);
    let shortcut = json!({"from": "a", "links": [{"from": [0, 0], "to": [2, 0, 2], "cost": 3}]});
    server.put("/maps/c", &shortcut).expect(201);
    let cost = |map, start, goal| {
        server.post("/path", &json!({"map": map, "start": start, "goal": goal})).expect(200)["cost"]
            .as_f64()
    };
    for map in ["a", "b"] {
        assert_eq!(cost(map, [0, 0, 0], [2, 0, 2]), Some(2.0 + 5.0 + 1.0 + 7.0 + 4.0));
        assert_eq!(cost(map, [0, 0, 2], [1, 0, 1]), None);
        assert_eq!(cost(map, [1, 0, 0], [0, 0, 0]), None);
    }
    assert_eq!(cost("c", [0, 0, 0], [2, 0, 2]), Some(3.0));

    for (floors, code, field) in [
        (json!([{"rows": [".."]}, {"rows": ["."]}]), "invalid_map", "/floors/1"),
        (json!([{"rows": [".."]}, {"grid": [[0, 0.5]]}]), "invalid_map", "/floors/1/grid/0/1"),
        (json!([{}]), "invalid_map", "/floors/0"),
        (json!([]), "invalid_map", "/floors"),
        (json!(vec![json!({"rows": ["."]}); 257]), "too_large", "/floors"),
    ] {
        assert_eq!(
            server.refuses(json!({"floors": floors}).to_string(), &[], code, "")["field"],
            field
        );
    }
}
