//! Huge searches beside short ones, too many connections, and slow clients.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use crate::asking::{assert_has, eventually, merged};
use crate::harness::Server;
use crate::load::{endless_requests, rough_ground};
use crate::raw::Connection;

fn send(server: &Server, path: &str, request: &Value) -> Connection {
    let mut connection = Connection::to(server);
    connection.request(&format!("POST {path}"), merged(request, json!({"map": "m"})));
    connection
}

#[test]
fn short_routes_pass_huge_searches_which_then_get_their_turn() {
    let server =
        Server::with(&["--workers", "2", "--timeout-ms", "3600000", "--index-threads", "0"]);
    rough_ground(&server);
    let requests = endless_requests();
    let endless = requests.iter().cycle().take(6);
    let hogs = Vec::from_iter(endless.map(|(path, request)| send(&server, path, request)));
    let set_aside = || server.metric("gridroute_long_queue_length");
    eventually("all but one are set aside", || set_aside() == 5.0);
    assert_has(&server.ask("/path", json!({"start": [0, 0], "goal": [0, 9]})), json!({"cost": 9}));

    let long = json!({"start": [0, 0], "goal": [0, 700], "algorithm": "dijkstra"});
    let mut patient = send(&server, "/path", &long);
    eventually("it is set aside too", || set_aside() == 6.0);
    drop(hogs);
    assert_has(&patient.reply().expect(200), json!({"status": "found", "cost": 700}));
    eventually("the pool is idle", || server.metric("gridroute_workers_busy") + set_aside() == 0.0);
}

#[test]
fn huge_searches_cannot_fill_the_queue() {
    let server = Server::with(&["--workers", "2", "--max-queue", "2", "--timeout-ms", "3600000"]);
    rough_ground(&server);
    let [_, (path, request), _] = endless_requests();
    let _running = send(&server, path, &request);
    let _waiting = send(&server, path, &request);
    eventually("one is set aside", || server.metric("gridroute_long_queue_length") == 1.0);
    send(&server, path, &request).reply().problem(503, "overloaded");
    server.ask("/path", json!({"start": [0, 0], "goal": [0, 9]}));
}

#[test]
fn past_the_cap_a_connection_gets_a_health_check_or_a_refusal() {
    let server = Server::with(&["--max-connections", "2"]);
    let ask = |call: &str| Connection::to(&server).request(call, "").reply();
    let mut seated = [(); 2].map(|()| Connection::to(&server));
    for connection in &mut seated {
        connection.request("GET /maps", "").reply().expect(200);
    }
    let refusal = ask("GET /maps");
    assert!(refusal.problem(503, "overloaded").to_string().contains("--max-connections"));
    assert_eq!(refusal.header("connection"), Some("close"));
    ask("GET /healthz").expect(200);
    assert!(Connection::to(&server).is_closed());
    seated[0].request("GET /maps", "").reply().expect(200);
    drop(seated);
    eventually("a seat is free", || ask("GET /maps").status == 200);
}

#[test]
fn a_body_that_trickles_runs_out_of_time() {
    let server = Server::with(&["--read-timeout-ms", "1000"]);
    let mut slow = Connection::to(&server);
    slow.head("POST /path", "Content-Length: 1000");
    eventually("it is refused", || {
        std::thread::sleep(Duration::from_millis(100));
        slow.has_news() || slow.write(" ").has_news()
    });
    slow.reply().problem(503, "timeout");
}

#[test]
fn silent_clients_and_those_that_take_no_answer_are_dropped() {
    let server = Server::with(&["--read-timeout-ms", "1000"]);
    let script = "GET /docs/swagger-ui-bundle.js HTTP/1.1\r\nHost: test\r\n\r\n".repeat(100);
    let idle_http2 = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
    let _clients = ["", "P", "PRI * HT", idle_http2, &script].map(|opening| {
        let mut client = TcpStream::connect(server.address).unwrap();
        client.write_all(opening.as_bytes()).unwrap();
        client
    });
    eventually("only the scrape is connected", || server.metric("gridroute_connections") == 1.0);
}
