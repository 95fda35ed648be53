//! Admission, hanging up, and the time limit.

use serde_json::{Value, json};

use crate::asking::{eventually, merged};
use crate::harness::Server;
use crate::raw::Connection;

/// Requests that would each run for many minutes on [`rough_ground`].
pub fn endless_requests() -> [(&'static str, Value); 3] {
    let corners: Vec<_> = (0..1000).map(|i| [i % 2 * 1023, i]).collect();
    let across =
        json!({"start": [0, 0], "goal": [1023, 1023], "algorithm": "dijkstra", "output": "none"});
    let zigzag = merged(&across, json!({"via": corners[..250]}));
    // Prices of its own keep the matrix off the index.
    let matrix = json!({"sources": corners, "targets": corners, "terrain": {"~": 7}});
    [("/paths", json!({"queries": vec![across; 10_000]})), ("/path", zigzag), ("/matrix", matrix)]
}

pub fn rough_ground(server: &Server) {
    server.hold(&json!({"rows": vec![".~".repeat(512); 1024], "terrain": {"~": 3}}));
}

#[test]
fn work_stops_when_its_caller_hangs_up_and_overload_is_shed_meanwhile() {
    let server = Server::with(&["--workers", "1", "--max-queue", "1", "--timeout-ms", "3600000"]);
    rough_ground(&server);
    let probe = json!({"map": "m", "start": [0, 0], "goal": [0, 0]});
    for (path, request) in endless_requests() {
        // Of three, one runs, one waits, and the last to arrive is refused.
        let request = merged(&request, json!({"map": "m"}));
        let mut callers = [(); 3].map(|()| Connection::to(&server));
        for caller in &mut callers {
            caller.request(&format!("POST {path}"), &request);
        }
        eventually("one is refused", || callers.iter().any(Connection::has_news));
        server.post("/path", &probe).problem(503, "overloaded");
        server.get("/healthz").expect(200);

        drop(callers);
        eventually("the worker is free", || server.post("/path", &probe).status == 200);
    }
}

#[test]
fn work_stops_at_the_time_limit() {
    let server = Server::with(&["--timeout-ms", "500"]);
    rough_ground(&server);
    let [batch, route, matrix] =
        endless_requests().map(|(path, request)| server.query(path, request));
    assert_eq!(batch.expect(200)["results"][9_999]["status"], "out_of_budget");
    assert_eq!(route.expect(200)["status"], "out_of_budget");
    assert!(matrix.problem(503, "timeout")["detail"].to_string().contains("--timeout-ms"));
}
