//! The counts that every request adds to. Each thread has a shard, so none waits for another; the
//! client library's own histograms take a lock, which the cores of one batch would fight over.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use axum::http::StatusCode;

use crate::http::call::Call;

const SHARD_COUNT: usize = 32;

/// The upper bounds of the buckets, in microseconds. One more bucket takes the rest.
const BOUNDS: [u64; 22] = [
    1, 2, 5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 50_000, 100_000,
    250_000, 500_000, 1_000_000, 2_500_000, 5_000_000, 10_000_000,
];

/// The statuses that the server gives. One more count takes any other.
pub(super) const STATUSES: [u16; 18] =
    [200, 201, 204, 303, 304, 400, 401, 403, 404, 405, 409, 412, 413, 422, 429, 500, 503, 507];

/// As answers name them, the quickest first.
pub(super) const ALGORITHMS: [&str; 9] =
    ["index", "line", "jps", "navmesh", "astar", "dijkstra", "bfs", "greedy", "theta"];

struct Histogram {
    buckets: [AtomicU64; BOUNDS.len() + 1],
    nanoseconds: AtomicU64,
}

#[repr(align(128))]
struct Shard {
    answers: [[AtomicU64; STATUSES.len() + 1]; Call::COUNT],
    latency: [Histogram; Call::COUNT],
    searches: [Histogram; ALGORITHMS.len()],
}

static SHARDS: [Shard; SHARD_COUNT] = [const {
    Shard {
        answers: [const { [const { AtomicU64::new(0) }; _] }; _],
        latency: [const { Histogram::new() }; _],
        searches: [const { Histogram::new() }; _],
    }
}; _];

fn own_shard() -> &'static Shard {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static SHARD: &'static Shard = &SHARDS[THREADS.fetch_add(1, Relaxed) % SHARD_COUNT]);
    SHARD.with(|shard| *shard)
}

impl Histogram {
    const fn new() -> Self {
        Self { buckets: [const { AtomicU64::new(0) }; _], nanoseconds: AtomicU64::new(0) }
    }

    fn observe(&self, time: Duration) {
        let nanoseconds = time.as_nanos() as u64;
        let bucket = BOUNDS.partition_point(|&bound| bound * 1000 < nanoseconds);
        self.buckets[bucket].fetch_add(1, Relaxed);
        self.nanoseconds.fetch_add(nanoseconds, Relaxed);
    }
}

pub(in crate::http) fn count_answer(call: Call, status: StatusCode, latency: Duration) {
    let shard = own_shard();
    let place = STATUSES.iter().position(|&known| status == known).unwrap_or(STATUSES.len());
    shard.answers[call.0][place].fetch_add(1, Relaxed);
    shard.latency[call.0].observe(latency);
}

pub(in crate::http) fn count_search(algorithm: &str, time: Duration) {
    if let Some(place) = ALGORITHMS.iter().position(|&known| known == algorithm) {
        own_shard().searches[place].observe(time);
    }
}

/// A histogram over all shards, in seconds.
pub(super) struct Distribution {
    pub(super) sum: f64,
    pub(super) count: u64,
    /// Each bucket's upper bound and its own count. The last bound is infinite.
    pub(super) buckets: Vec<(f64, u64)>,
}

fn total(count: impl Fn(&Shard) -> &AtomicU64) -> u64 {
    SHARDS.iter().map(|shard| count(shard).load(Relaxed)).fold(0, u64::wrapping_add)
}

fn distribution(histogram: impl Fn(&Shard) -> &Histogram) -> Distribution {
    let bounds = BOUNDS.iter().map(|&bound| bound as f64 / 1e6).chain([f64::INFINITY]);
    let counts = (0..).map(|bucket: usize| total(|shard| &histogram(shard).buckets[bucket]));
    let buckets = Vec::from_iter(bounds.zip(counts));
    let sum = total(|shard| &histogram(shard).nanoseconds) as f64 / 1e9;
    Distribution { sum, count: buckets.iter().map(|bucket| bucket.1).sum(), buckets }
}

/// `status` is a place in [`STATUSES`], or the one after them.
pub(super) fn answers(call: Call, status: usize) -> u64 {
    total(|shard| &shard.answers[call.0][status])
}

pub(super) fn latency(call: Call) -> Distribution {
    distribution(|shard| &shard.latency[call.0])
}

/// `algorithm` is a place in [`ALGORITHMS`].
pub(super) fn searches(algorithm: usize) -> Distribution {
    distribution(|shard| &shard.searches[algorithm])
}
