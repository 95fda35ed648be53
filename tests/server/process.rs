//! Starting, probing and stopping the process.

use crate::harness::Server;

#[test]
fn health_checks_answer() {
    let server = Server::start();
    for path in ["/healthz", "/readyz"] {
        assert_eq!(server.get(path).expect(200)["status"], "ok");
    }
    server.get("/nowhere").problem(404, "not_found");
}
