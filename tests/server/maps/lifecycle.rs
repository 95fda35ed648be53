//! Creating, listing, downloading, replacing and deleting.

use serde_json::{Value, json};

use super::{Maps, assert_mentions, version};
use crate::harness::Server;

#[test]
fn a_map_is_created_read_replaced_and_deleted() {
    let server = Server::start();
    let keep = json!({"name": "keep", "rows": ["..#.", ".~~.", "...."], "terrain": {"~": 3}, "movement": {"diagonal": "never"}});
    let created = server.post("/maps", &keep);
    assert_eq!(version(&created.expect(201)), 1);
    assert_eq!(
        (created.header("location"), created.header("etag")),
        (Some("/maps/keep"), Some("\"1\""))
    );

    let summary = server.summary("keep");
    assert_eq!([&summary["width"], &summary["height"], &summary["walkable"]], [4, 3, 11]);
    assert_eq!(summary["terrain"]["~"], 3.0);
    assert_eq!(summary["movement"]["diagonal"], "never");
    assert!(summary["bytes"].as_u64().unwrap() > 0);

    server.post("/maps", &keep).problem(409, "map_exists");
    let replaced = server.put("/maps/keep", &json!({"width": 2, "height": 2})).expect(200);
    assert_eq!((version(&replaced), replaced["walkable"].as_u64()), (2, Some(4)));

    server.delete("/maps/keep").expect(204);
    for reply in [
        server.get("/maps/keep"),
        server.get("/maps/keep/document"),
        server.delete("/maps/keep"),
        server.patch("/maps/keep", &json!({})),
    ] {
        assert_mentions(&reply.problem(404, "map_not_found")["detail"], "keep");
    }
}

#[test]
fn names_are_checked_and_case_sensitive() {
    let server = Server::start();
    let open = json!({"rows": ["."]});
    for name in ["-a", "a%20b", "a%2Fb", "%C3%A9", &"a".repeat(129)] {
        server.put(&format!("/maps/{name}"), &open).problem(422, "invalid_request");
        server.get(&format!("/maps/{name}")).problem(404, "map_not_found");
    }
    assert_eq!(server.post("/maps", &open).problem(422, "invalid_request")["field"], "/name");
    let names = ["9._-".to_owned(), "Keep".to_owned(), "keep".to_owned(), "z".repeat(128)];
    for name in &names {
        server.create(name, open.clone());
    }
    assert_eq!(server.names(), names);
}

#[test]
fn the_list_comes_in_pages_by_name() {
    let server = Server::start();
    assert_eq!(server.get("/maps").expect(200), json!({"maps": [], "next": null}));
    for name in ["d", "a", "c", "e", "b"] {
        server.create(name, json!({"rows": ["."]}));
    }
    let page = |query: &str| {
        let page = server.get(&format!("/maps?{query}")).expect(200);
        let names =
            page["maps"].as_array().unwrap().iter().map(|map| map["name"].as_str().unwrap());
        (names.collect::<String>(), page["next"].clone())
    };
    assert_eq!(page("limit=2"), ("ab".into(), json!("b")));
    assert_eq!(page("limit=2&after=b"), ("cd".into(), json!("d")));
    assert_eq!(page("limit=3&after=bb"), ("cde".into(), Value::Null));
    assert_eq!(page("limit=&after="), ("abcde".into(), Value::Null));
    assert_eq!(page("limit=99999999999"), ("abcde".into(), Value::Null));
    for query in ["limit=0", "limit=-1", "limit=few", "limt=2"] {
        server.get(&format!("/maps?{query}")).problem(422, "invalid_request");
    }
}

#[test]
fn a_downloaded_document_gives_the_same_map_in_every_form() {
    let server = Server::start();
    let edits = json!([{"at": [0, 1], "cost": 2.25}, {"at": [1, 1], "blocked": true}]);
    for (index, mut document) in [
        json!({"rows": ["..é", "..."], "terrain": {"é": 4}, "profiles": {"boat": {"terrain": {".": null}}}}),
        json!({"grid": [[0, 0, 70000], [0, 0, -2]], "terrain": {"default": 2, "1": null}}),
        json!({"costs": [[1, 0.125, 3.3], [null, 1, 7]], "movement": {"diagonal": "always"}}),
        json!({"width": 3, "height": 2, "blocked": [[0, 1]]}),
    ]
    .into_iter()
    .enumerate()
    {
        let (name, copy) = (format!("m{index}"), format!("copy{index}"));
        document["edits"] = edits.clone();
        server.create(&name, document);
        let mut downloaded = server.document(&name);
        assert_eq!(server.create(&copy, downloaded.clone())["name"], copy);
        downloaded["name"] = json!(copy);
        assert_eq!(server.document(&copy), downloaded);
        let cost = |name| server.route(name, [0, 1], [2, 1])["cost"].as_f64().unwrap();
        assert_eq!(cost(&name), cost(&copy));
    }
}

#[test]
fn a_bad_upload_changes_nothing() {
    let server = Server::with(&["--max-cells", "100"]);
    server.create("keep", json!({"rows": ["..", ".#"]}));
    let before = server.document("keep");
    for (document, status, code) in [
        (json!({"rows": ["..", "."]}), 422, "invalid_map"),
        (json!({"rows": [".?"]}), 422, "invalid_map"),
        (json!({"width": 1000, "height": 1000}), 413, "too_large"),
        (json!({"rows": ["."], "ttl_s": 1e300}), 422, "invalid_request"),
        (json!({"from": "nowhere"}), 404, "map_not_found"),
    ] {
        server.put("/maps/keep", &document).problem(status, code);
    }
    server.send("PUT", "/maps/keep", &[], b"{\"rows\": [").problem(400, "malformed");
    server.send("POST", "/maps", &[], b"..#\n...").problem(400, "malformed");
    server.send("POST", "/maps", &[], b"").problem(400, "malformed");
    assert_eq!((server.document("keep"), version(&server.summary("keep"))), (before, 1));
}
