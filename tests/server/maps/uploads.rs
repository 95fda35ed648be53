//! Files as bodies, with options and companions. The formats themselves are tested elsewhere.

use serde_json::json;

use super::{Maps, assert_mentions};
use crate::harness::{Reply, Server};

pub(super) const MOVING_AI: &str = "type octile\nheight 2\nwidth 3\nmap\n.T.\n...\n";
pub(super) const ROS_YAML: &str = "image: floor.pgm\nresolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.9\nfree_thresh: 0.6\n";
/// White, mid grey and black: the grey is free only under the YAML's threshold.
pub(super) const ROS_IMAGE: &str = "P2\n3 1\n255\n255 128 0\n";

/// Sends parts given as the parameters of their `Content-Disposition`, and their content.
fn put_form(server: &Server, path: &str, parts: &[(&str, &str)]) -> Reply {
    let part = |(disposition, content): &(&str, &str)| {
        format!("--cut\r\nContent-Disposition: form-data; {disposition}\r\n\r\n{content}\r\n")
    };
    let body = parts.iter().map(part).collect::<String>() + "--cut--\r\n";
    server.send(
        "PUT",
        path,
        &[("content-type", "multipart/form-data; boundary=cut")],
        body.as_bytes(),
    )
}

#[test]
fn a_file_is_recognised_and_takes_options_from_the_query_string() {
    let server = Server::start();
    let put = |path| server.send("PUT", path, &[], MOVING_AI.as_bytes());
    let plain = put("/maps/a").expect(201);
    assert_eq!((&plain["walkable"], &plain["read"]["format"]), (&json!(5), &json!("movingai")));
    assert_eq!(put("/maps/a?terrain=%7B%22T%22:+5%7D").expect(200)["walkable"], 6);
    assert_mentions(
        &put("/maps/a?terain=1").problem(422, "invalid_request")["detail"],
        "`terrain`",
    );
}

#[test]
fn a_form_carries_a_file_with_its_companions_and_options() {
    let server = Server::start();
    let image = (r#"name="files"; filename="floor.pgm""#, ROS_IMAGE);
    let yaml = (r#"name="files"; filename="floor.yaml""#, ROS_YAML);
    assert_eq!(put_form(&server, "/maps/a", &[image]).expect(201)["walkable"], 1);
    assert_eq!(put_form(&server, "/maps/b", &[yaml, image]).expect(201)["walkable"], 2);
    assert_eq!(
        put_form(&server, "/maps/c", &[image, (r#"name="threshold""#, "0.7")]).expect(201)["walkable"],
        2
    );
}

#[test]
fn a_form_may_be_larger_than_two_megabytes() {
    let server = Server::start();
    let padded = format!("{{\"rows\": [\"..\"]{}}}", " ".repeat(3 << 20));
    put_form(&server, "/maps/a", &[(r#"name="file"; filename="a.json""#, &padded)]).expect(201);
}

#[test]
fn a_broken_form_is_refused() {
    let server = Server::start();
    for content_type in ["multipart/form-data", "multipart/form-data; boundary=cut"] {
        server
            .send("PUT", "/maps/a", &[("content-type", content_type)], b"--cut\r\nhalf")
            .problem(400, "malformed");
    }
    put_form(&server, "/maps/a", &[]).problem(422, "invalid_request");
    put_form(&server, "/maps/a", &[(r#"name="f"; filename="a.txt""#, "."); 1025])
        .problem(413, "too_large");
    assert_eq!(server.names(), [""; 0]);
}

#[test]
fn the_address_names_the_map_whatever_the_document_says() {
    let server = Server::start();
    server.create("copy", json!({"name": "original", "rows": ["."]}));
    assert_eq!(server.names(), ["copy"]);
}
