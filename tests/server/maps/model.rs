//! Random writes, forks, deletes and restarts, held against a model.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::sketch::Sketch;
use super::{Maps, version};
use crate::harness::{Reply, Server};

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

#[derive(Default)]
struct Model {
    maps: BTreeMap<&'static str, Sketch>,
    /// The highest version that each name has ever had.
    versions: BTreeMap<&'static str, u64>,
}

impl Model {
    fn written(&mut self, name: &'static str, sketch: Sketch, reply: &Reply) {
        let was_there = self.maps.insert(name, sketch).is_some();
        let new = version(&reply.expect(if was_there { 200 } else { 201 }));
        let old = self.versions.insert(name, new).unwrap_or(0);
        assert!(new > old, "{name} went from version {old} to {new}");
    }

    fn step(&mut self, server: &Server, rng: &mut Rng) {
        let [name, source] = [(); 2].map(|()| rng.choice(NAMES).unwrap());
        let path = format!("/maps/{name}");
        match (rng.u8(..20), self.maps.get(name).cloned(), self.maps.get(source).cloned()) {
            (0, Some(_), _) => {
                server.delete(&path).expect(204);
                self.maps.remove(name);
            }
            (1 | 2, _, Some(mut fork)) => {
                let mut document = if rng.bool() { fork.random_patch(rng) } else { json!({}) };
                document["from"] = json!(source);
                self.written(name, fork, &server.put(&path, &document));
            }
            (3, _, _) | (_, None, _) => {
                // Some maps span more than one chunk of cells.
                let (width, height) = (rng.usize(1..80), rng.usize(1..20));
                let sketch = Sketch::random(rng, width, height);
                let reply = server.put(&path, &sketch.document());
                self.written(name, sketch, &reply);
            }
            (4, Some(mut sketch), _) => {
                // Enough patches in a row that the log is compacted.
                for _ in 0..rng.usize(..150) {
                    let reply = server.patch(&path, &sketch.random_patch(rng));
                    self.written(name, sketch.clone(), &reply);
                }
            }
            (_, Some(sketch), _) => self.guarded_patch(server, rng, name, sketch),
        }
    }

    fn guarded_patch(
        &mut self,
        server: &Server,
        rng: &mut Rng,
        name: &'static str,
        mut sketch: Sketch,
    ) {
        let mut patch = sketch.random_patch(rng);
        let [from, to] = [(); 2].map(|()| sketch.random_point(rng));
        let (is_stale, is_dry) = (rng.u8(..8) == 0, rng.u8(..8) == 0);
        patch["keep_connected"] = json!([[from, to]]);
        patch["dry_run"] = json!(is_dry);
        let tag = format!("\"{}\"", self.versions[name] - u64::from(is_stale));
        let reply = server.send_if("PATCH", &format!("/maps/{name}"), ("if-match", &tag), &patch);
        let _: Value = match sketch.cost(from, to) {
            _ if is_stale => reply.problem(412, "version_mismatch"),
            None => reply.problem(409, "would_disconnect"),
            Some(_) if is_dry => reply.expect(200),
            Some(_) => return self.written(name, sketch, &reply),
        };
    }

    fn check(&self, server: &Server, rng: &mut Rng) {
        assert_eq!(server.names(), Vec::from_iter(self.maps.keys().copied()));
        for (name, sketch) in &self.maps {
            assert_eq!(&Sketch::from_document(&server.document(name)), sketch, "{name}");
            let [start, goal] = [(); 2].map(|()| sketch.random_point(rng));
            let route = server.route(name, start, goal);
            assert_eq!(route["map_version"], self.versions[name], "{name}");
            sketch.check(start, goal, &route);
        }
    }
}

fn run(seed: u64, store: &str) {
    println!("seed {seed}");
    let (mut rng, home) = (Rng::with_seed(seed), TempDir::new().unwrap());
    let start = || Server::in_folder(home.path(), &["--store", store]);
    let (mut server, mut model) = (start(), Model::default());
    for _ in 0..30 {
        for _ in 0..rng.usize(..12) {
            model.step(&server, &mut rng);
        }
        model.check(&server, &mut rng);
        if store != "memory" && rng.u8(..3) == 0 {
            server.kill();
            server = start();
            model.check(&server, &mut rng);
        }
    }
}

#[test]
fn sqlite_agrees_with_the_model_across_restarts() {
    (1..=3).for_each(|seed| run(seed, "maps.db"));
}

#[test]
fn the_memory_store_agrees_with_the_model() {
    run(4, "memory");
}
