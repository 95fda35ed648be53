//! The OpenAPI document: current, fit for client generators, and true to the answers.

use serde_json::Value;

use crate::harness::Server;

fn document(server: &Server) -> Value {
    yaml_serde::from_slice(&server.get("/openapi.yaml").body).unwrap()
}

/// Every object in the document, however deep.
fn objects(node: &Value) -> Vec<&Value> {
    match node {
        Value::Array(items) => items.iter().flat_map(objects).collect(),
        Value::Object(members) => members.values().flat_map(objects).chain([node]).collect(),
        _ => Vec::new(),
    }
}

fn types(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::Array(types) => types.iter().filter_map(Value::as_str).collect(),
        one => one.as_str().into_iter().collect(),
    }
}

fn resolved<'a>(document: &'a Value, schema: &'a Value) -> &'a Value {
    match schema["$ref"].as_str() {
        Some(target) => {
            document.pointer(&target[1..]).unwrap_or_else(|| panic!("{target} is missing"))
        }
        None => schema,
    }
}

/// Asserts that `value` fits `schema`, and has no member that the schema does not name.
fn assert_fits(document: &Value, schema: &Value, value: &Value) {
    let schema = resolved(document, schema);
    let has = |name| types(schema).contains(&name);
    let fits = match value {
        Value::Null => has("null"),
        Value::Bool(_) => has("boolean"),
        Value::String(_) => has("string"),
        Value::Number(number) => has("number") || has("integer") && number.is_i64(),
        Value::Array(items) => {
            items.iter().for_each(|item| assert_fits(document, &schema["items"], item));
            has("array")
        }
        Value::Object(members) => {
            for (name, member) in members {
                let described =
                    schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
                assert!(described.is_object(), "{name} is not described");
                assert_fits(document, described, member);
            }
            let mut required = schema["required"].as_array().into_iter().flatten();
            has("object") && required.all(|name| members.contains_key(name.as_str().unwrap()))
        }
    };
    assert!(fits, "{value} does not fit {schema}");
}

#[test]
fn the_committed_document_is_current() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.yaml");
    let committed = std::fs::read_to_string(file).unwrap().replace("\r\n", "\n");
    let served = Server::start().get("/openapi.yaml").text();
    assert!(served == committed, "run `cargo run -q -- openapi > openapi.yaml`");
}

#[test]
fn schemas_show_only_canonical_forms() {
    let document = document(&Server::start());
    for schema in objects(&document) {
        resolved(&document, schema);
        for keyword in ["oneOf", "anyOf", "prefixItems"] {
            assert!(schema.get(keyword).is_none(), "{schema}");
        }
        for (name, format) in [("integer", "int64"), ("number", "double")] {
            assert!(!types(schema).contains(&name) || schema["format"] == format, "{schema}");
        }
    }
}

#[test]
fn every_query_has_an_example_that_works_and_an_answer_that_fits() {
    let server = Server::start();
    let document = document(&server);
    server.put("/maps/keep", &crate::asking::keep()).expect(201);
    let mut queries = 0;
    for (path, calls) in document["paths"].as_object().unwrap() {
        let Some(call) = calls.get("post").filter(|_| path != "/maps") else {
            continue;
        };
        let request = &call["requestBody"]["content"]["application/json"]["schema"];
        let answer = &call["responses"]["200"]["content"]["application/json"]["schema"];
        let problem =
            &call["responses"]["default"]["content"]["application/problem+json"]["schema"];
        let example = &resolved(&document, request)["examples"][0];
        assert_fits(&document, request, example);
        assert_fits(&document, answer, &server.post(path, example).expect(200));
        assert_fits(&document, answer, &resolved(&document, answer)["examples"][0]);
        assert_fits(&document, problem, &server.post(path, &Value::Null).expect(422));
        queries += 1;
    }
    assert!(queries >= 8);
}

#[test]
fn every_kind_of_route_fits_its_schema() {
    let server = Server::holding(crate::asking::keep());
    let document = document(&server);
    let batch = serde_json::json!({"start": [0, 0], "queries": [
        {"goal": [2, 0]},
        {"goal": [2, 0], "partial": true, "trace": true},
        {"goals": [[3, 0]], "step_costs": true, "max_steps": 1},
        {"goal": [3, 0], "output": "none"},
        {"goal": [9, 9]},
    ]});
    let schema = &document["components"]["schemas"]["BatchAnswer"];
    assert_fits(&document, schema, &server.ask("/paths", batch));
}

#[test]
fn the_reference_is_served_from_the_binary() {
    let server = Server::start();
    let redirect = server.get("/docs");
    assert!((300..400).contains(&redirect.status));
    assert_eq!(redirect.header("location"), Some("/docs/"));
    assert_eq!(server.get("/docs/").status, 200);
    assert_eq!(server.get("/docs/swagger-ui-bundle.js").status, 200);
}
