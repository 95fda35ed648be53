//! Starting, probing and stopping the process.

use serde_json::json;
use tempfile::TempDir;

use crate::asking::{assert_has, keep};
use crate::harness::{Server, complaint, program};
use crate::raw::Connection;

#[test]
fn it_serves_from_an_empty_folder_with_or_without_the_subcommand() {
    for args in [&[][..], &["serve"]] {
        let folder = TempDir::new().unwrap();
        let server = Server::in_folder(folder.path(), args);
        for path in ["/healthz", "/readyz"] {
            assert_eq!(server.get(path).expect(200)["status"], "ok");
        }
    }
}

#[test]
fn a_flag_beats_its_variable() {
    let batch = json!({"start": [0, 0], "goal": [1, 0], "queries": [{}, {}]});
    for (args, status) in [(&[][..], 413), (&["--max-batch", "2"], 200)] {
        let folder = TempDir::new().unwrap();
        let server = Server::spawn(
            program().current_dir(&folder).env("GRIDROUTE_MAX_BATCH", "1").args(args),
        );
        server.hold(&keep());
        server.query("/paths", batch.clone()).expect(status);
    }
}

#[test]
fn a_bad_setting_is_refused_by_name() {
    let folder = TempDir::new().unwrap();
    let taken = Server::start();
    let address = taken.address.to_string();
    for [flag, value] in [
        ["--listen", "8080"],
        ["--listen", &address],
        ["--max-body", "lots"],
        ["--timeout-ms", "0"],
        ["--maps", "no-such-folder"],
    ] {
        let said = complaint(program().current_dir(&folder).args([flag, value]));
        assert!(said.contains(flag) && said.contains(value), "{said}");
    }
}

#[test]
fn the_health_command_tells_a_live_server_from_none() {
    let server = Server::start();
    let mut health = program();
    health.arg("health").env("GRIDROUTE_LISTEN", server.address.to_string());
    assert!(health.status().unwrap().success());
    // Nothing can listen on port 0, where another test's server could take a freed port.
    assert!(complaint(program().arg("health")).contains("no answer"));
}

#[cfg(unix)]
#[test]
fn sigterm_lets_a_request_in_flight_finish() {
    let server = Server::with(&["--drain-ms", "600000"]);
    server.hold(&keep());
    let body = json!({"map": "m", "start": [0, 0], "goal": [3, 0]}).to_string();
    let mut idle = Connection::to(&server);
    idle.request("GET /healthz", "").reply().expect(200);
    let mut busy = begin_request(&server, body.len());

    server.ask_to_stop();
    assert!(idle.is_closed());
    assert_has(&busy.write(body).reply().expect(200), json!({"cost": 7}));
    assert!(busy.is_closed());
    assert!(server.terminate().success());
}

#[cfg(unix)]
#[test]
fn sigterm_does_not_wait_past_the_drain() {
    let server = Server::with(&["--drain-ms", "50", "--read-timeout-ms", "600000"]);
    let mut stalled = begin_request(&server, 10);
    server.ask_to_stop();
    assert!(stalled.is_closed());
    assert!(server.terminate().success());
}

/// A connection on which the server is known to be waiting for a body.
fn begin_request(server: &Server, length: usize) -> Connection {
    let mut connection = Connection::to(server);
    connection.head("POST /path", &format!("Content-Length: {length}\r\nExpect: 100-continue"));
    connection.reply().expect(100);
    connection
}
