//! SIGKILL in the midst of writes, with a ledger of what was acknowledged.

use std::thread;
use std::time::Duration;

use fastrand::Rng;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::sketch::Sketch;
use super::version;
use crate::harness::Server;

const ROUNDS: usize = 12;

/// One writer's record of its own map.
struct Ledger {
    path: String,
    rng: Rng,
    /// The map after the last acknowledged write; `None` if there is none.
    acknowledged: Option<Sketch>,
    /// The map if the write that got no answer went through.
    in_doubt: Option<Sketch>,
    version: u64,
    writes: usize,
}

impl Ledger {
    fn next_write(&mut self, base: &Sketch) -> (&'static str, Value, Option<Sketch>) {
        match (self.rng.u8(..40), self.acknowledged.clone()) {
            (0, Some(_)) => ("DELETE", json!({}), None),
            (1, _) => ("PUT", json!({"from": "base"}), Some(base.clone())),
            (2, _) | (_, None) => {
                let sketch = Sketch::random(&mut self.rng, 70, 70);
                ("PUT", sketch.document(), Some(sketch))
            }
            (_, Some(mut sketch)) => ("PATCH", sketch.random_patch(&mut self.rng), Some(sketch)),
        }
    }

    fn write_until_killed(&mut self, server: &Server, base: &Sketch) {
        loop {
            let (method, body, after) = self.next_write(base);
            self.in_doubt = after;
            let body = if method == "DELETE" { String::new() } else { body.to_string() };
            let Ok(reply) = server.try_send(method, &self.path, &[], body.as_bytes()) else {
                return;
            };
            assert!(reply.status < 300, "{}", reply.text());
            if method != "DELETE" {
                let new = version(&reply.json());
                assert!(
                    new > self.version,
                    "{} went from version {} to {new}",
                    self.path,
                    self.version
                );
                self.version = new;
            }
            self.acknowledged = self.in_doubt.clone();
            self.writes += 1;
        }
    }

    fn audit(&mut self, server: &Server) {
        let reply = server.get(&format!("{}/document", self.path));
        let found = (reply.status != 404).then(|| Sketch::from_document(&reply.expect(200)));
        assert!(
            found == self.acknowledged || found == self.in_doubt,
            "{} lost or tore a write",
            self.path
        );
        if found.is_some() {
            let stored = version(&server.get(&self.path).expect(200));
            assert!(
                stored >= self.version,
                "{} fell from version {} to {stored}",
                self.path,
                self.version
            );
            self.version = stored;
        }
        self.acknowledged = found;
    }
}

#[test]
fn no_acknowledged_write_is_lost_and_none_is_torn() {
    let (mut rng, home) = (Rng::with_seed(1), TempDir::new().unwrap());
    let base = Sketch::random(&mut rng, 30, 30);
    let mut ledgers = [0, 1, 2, 3].map(|writer| Ledger {
        path: format!("/maps/m{writer}"),
        rng: rng.fork(),
        acknowledged: None,
        in_doubt: None,
        version: 0,
        writes: 0,
    });
    let mut server = Server::in_folder(home.path(), &[]);
    server.put("/maps/base", &base.document()).expect(201);
    let mut rounds = 0;
    while rounds < ROUNDS || ledgers.iter().any(|ledger| ledger.writes < 50) {
        thread::scope(|scope| {
            for ledger in &mut ledgers {
                scope.spawn(|| ledger.write_until_killed(&server, &base));
            }
            thread::sleep(Duration::from_millis(rng.u64(5..200)));
            kill_process(Pid::from_raw(server.pid() as i32).unwrap(), Signal::KILL).unwrap();
        });
        server.kill();
        server = Server::in_folder(home.path(), &[]);
        ledgers.iter_mut().for_each(|ledger| ledger.audit(&server));
        rounds += 1;
        assert!(rounds < 50 * ROUNDS, "the writers make no progress");
    }
}
