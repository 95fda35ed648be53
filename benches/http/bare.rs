//! The yardstick: axum handlers that go through the blocking pool and search nothing.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::post;
use axum::serve::ListenerExt;
use axum::{Json, Router};
use bytes::Bytes;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::task::spawn_blocking;

use super::Result;

pub struct Server {
    address: SocketAddr,
    _runtime: Runtime,
}

struct Recorded {
    /// The real server's reply to each request.
    replies: FxHashMap<Bytes, Bytes>,
    /// The first of them, if it answers a batch.
    batch: Option<BatchAnswer>,
}

#[derive(Deserialize)]
struct Batch {
    queries: Vec<Query>,
}

#[derive(Deserialize)]
struct Query {
    start: [i32; 2],
    goal: [i32; 2],
}

#[derive(Deserialize, Serialize)]
struct BatchAnswer {
    results: Vec<Route>,
    elapsed_us: f64,
    map_version: u64,
}

#[derive(Deserialize, Serialize)]
struct Route {
    status: String,
    cost: f64,
    length: f64,
    algorithm: String,
    optimal: bool,
    expanded: u64,
    elapsed_us: f64,
    map_version: u64,
}

impl Server {
    pub fn start(replies: Vec<(String, Vec<u8>)>) -> Result<Self> {
        let recorded = Recorded {
            batch: replies.first().and_then(|(_, reply)| serde_json::from_slice(reply).ok()),
            replies: replies
                .into_iter()
                .map(|(request, reply)| (request.into(), reply.into()))
                .collect(),
        };
        let router = Router::new()
            .route("/ready-made", post(ready_made))
            .route("/typed", post(typed))
            .with_state(Arc::new(recorded));
        let runtime = Runtime::new()?;
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0"))?;
        let address = listener.local_addr()?;
        let listener = listener.tap_io(|stream| stream.set_nodelay(true).expect("a TCP socket"));
        runtime.spawn(axum::serve(listener, router).into_future());
        Ok(Self { address, _runtime: runtime })
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }
}

/// Neither reads nor writes JSON.
async fn ready_made(State(recorded): State<Arc<Recorded>>, request: Bytes) -> impl IntoResponse {
    let reply = spawn_blocking(move || recorded.replies[&request].clone());
    ([(header::CONTENT_TYPE, "application/json")], reply.await.expect("a recorded request"))
}

/// Reads a batch and writes its answer with serde.
async fn typed(State(recorded): State<Arc<Recorded>>, request: Bytes) -> impl IntoResponse {
    let reply = spawn_blocking(move || {
        let Json(Batch { queries }) = Json::from_bytes(&request).expect("a batch");
        for query in queries {
            std::hint::black_box((query.start, query.goal));
        }
        serde_json::to_vec(&recorded.batch).expect("plain data")
    });
    ([(header::CONTENT_TYPE, "application/json")], reply.await.expect("a recorded batch"))
}
