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

use crate::core::Interrupt;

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

type Job = Box<dyn FnOnce(Admission) + Send>;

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
        F: FnOnce(&Interrupt) -> T + Send + 'static,
    {
        let deadline = Instant::now() + self.time_limit;
        let caller = CancelOnDrop(Arc::default());
        let cancelled = Arc::clone(&caller.0);
        let (answer, answered) = oneshot::channel();
        self.submit(Box::new(move |admission| {
            if cancelled.load(Ordering::Relaxed) {
                return;
            }
            let result = if Instant::now() < deadline {
                Ok(work(&Interrupt { deadline: Some(deadline), cancelled: Some(&cancelled) }))
            } else {
                Err(PoolError::Expired)
            };
            // Before the answer, or the caller's next request could find its place still taken.
            drop(admission);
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
        let _ = catch_unwind(AssertUnwindSafe(|| job(Admission(shared))));
        queue = shared.lock();
    }
    queue.workers -= 1;
}

/// A running job's share of [`Queue::admitted`].
struct Admission<'a>(&'a Mutex<Queue>);

impl Drop for Admission<'_> {
    fn drop(&mut self) {
        self.0.lock().admitted -= 1;
    }
}

struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::pin::Pin;
    use std::sync::mpsc;
    use std::task::{Context, Waker};

    use super::*;

    const LONG: Duration = Duration::from_secs(600);

    /// Polls once, which is when a job enters the queue.
    fn submitted<F: Future>(future: F) -> Pin<Box<F>> {
        let mut future = Box::pin(future);
        assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        future
    }

    #[tokio::test]
    async fn a_full_queue_refuses_and_then_recovers() {
        let pool = Pool::new(1, 1, LONG);
        let (release, gate) = mpsc::channel();
        let running = submitted(pool.run(move |_| gate.recv().unwrap()));
        let waiting = submitted(pool.run(|_| 2));
        assert_eq!(pool.run(|_| 3).await, Err(PoolError::Overloaded));
        release.send(1).unwrap();
        assert_eq!((running.await, waiting.await), (Ok(1), Ok(2)));
        assert_eq!(pool.run(|_| 4).await, Ok(4));
    }

    #[tokio::test]
    async fn a_job_whose_caller_left_never_starts() {
        let pool = Pool::new(1, 8, LONG);
        let (release, gate) = mpsc::channel();
        let (report, reports) = mpsc::channel();
        let _running = submitted(pool.run(move |_| gate.recv()));
        drop(submitted(pool.run(move |_| report.send("ran"))));
        release.send(()).unwrap();
        pool.run(|_| ()).await.unwrap();
        assert!(reports.recv().is_err());
    }

    #[tokio::test]
    async fn a_job_that_waited_past_the_time_limit_never_starts() {
        let pool = Pool::new(1, 0, Duration::ZERO);
        assert_eq!(pool.run(|_| ()).await, Err(PoolError::Expired));
    }

    #[tokio::test]
    async fn a_panic_fails_one_job_and_keeps_its_worker() {
        let pool = Pool::new(1, 1, LONG);
        for _ in 0..3 {
            let failed: Result<(), _> = pool.run(|_| panic!("on purpose")).await;
            assert_eq!(failed, Err(PoolError::Panicked));
        }
        assert_eq!(pool.run(|_| 1).await, Ok(1));
    }

    #[tokio::test]
    async fn a_lone_caller_is_never_refused() {
        let pool = Pool::new(1, 0, LONG);
        for number in 0..2000 {
            assert_eq!(pool.run(move |_| number).await, Ok(number));
        }
    }
}
