//! Runs CPU-bound work off the async threads, behind bounded admission.
//!
//! Tokio's blocking pool has an endless queue and cannot abort a task. So jobs wait in a bounded
//! queue here, and a capped number of blocking tasks drain it. Under load a worker goes from one
//! job to the next without sleeping, which saves most of the cost of the hop.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::oneshot;

pub(crate) struct Stop<'a> {
    pub(crate) deadline: Option<Instant>,
    pub(crate) cancelled: Option<&'a AtomicBool>,
}

/// Why a job gave no result.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum PoolError {
    #[error("every worker is busy and the queue is full (--workers, --max-queue)")]
    Overloaded,
    #[error("the time limit (--timeout-ms) passed before a worker was free")]
    Expired,
    #[error("the work panicked")]
    Panicked,
}

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    /// Blocking tasks that are draining `jobs`, or about to.
    workers: usize,
    /// Jobs that wait or run.
    admitted: usize,
}

/// The workers that searches and other heavy work run on.
pub(crate) struct Pool {
    queue: Arc<Mutex<Queue>>,
    max_workers: usize,
    max_admitted: usize,
    time_limit: Duration,
}

impl Pool {
    pub(crate) fn new(max_workers: usize, max_waiting: usize, time_limit: Duration) -> Self {
        Self {
            queue: Arc::default(),
            max_workers,
            max_admitted: max_workers.saturating_add(max_waiting),
            time_limit,
        }
    }

    /// Runs `work` on a worker. Its argument tells it to stop once the time limit has passed, or
    /// once this future is dropped, as it is when the caller hangs up.
    pub(crate) async fn run<T, F>(&self, work: F) -> Result<T, PoolError>
    where
        T: Send + 'static,
        F: FnOnce(&Stop) -> T + Send + 'static,
    {
        let deadline = Instant::now() + self.time_limit;
        let caller = CancelOnDrop(Arc::default());
        let cancelled = Arc::clone(&caller.0);
        let (answer, answered) = oneshot::channel();
        self.submit(Box::new(move || {
            if cancelled.load(Ordering::Relaxed) {
                return;
            }
            let result = if Instant::now() < deadline {
                Ok(work(&Stop {
                    deadline: Some(deadline),
                    cancelled: Some(&cancelled),
                }))
            } else {
                Err(PoolError::Expired)
            };
            // The caller may have left by now.
            let _ = answer.send(result);
        }))?;
        answered.await.unwrap_or(Err(PoolError::Panicked))
    }

    fn submit(&self, job: Job) -> Result<(), PoolError> {
        let mut queue = self.queue.lock();
        if queue.admitted == self.max_admitted {
            return Err(PoolError::Overloaded);
        }
        queue.admitted += 1;
        queue.jobs.push_back(job);
        if queue.workers < self.max_workers.min(queue.admitted) {
            queue.workers += 1;
            drop(queue);
            let queue = Arc::clone(&self.queue);
            tokio::task::spawn_blocking(move || drain(&queue));
        }
        Ok(())
    }
}

fn drain(shared: &Mutex<Queue>) {
    let mut queue = shared.lock();
    while let Some(job) = queue.jobs.pop_front() {
        drop(queue);
        // A panic drops the job's sender, which is how its caller learns of it.
        let _ = catch_unwind(AssertUnwindSafe(job));
        queue = shared.lock();
        queue.admitted -= 1;
    }
    queue.workers -= 1;
}

struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
