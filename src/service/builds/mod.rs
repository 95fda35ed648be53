//! Index builds, on background threads of low priority.
//!
//! An uploaded map is indexed at once. An edited map is indexed again only when its queries would have
//! repaid the build, and all such rebuilds share one allowance of CPU time.

mod allowance;
mod schedule;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use parking_lot::{Condvar, Mutex, MutexGuard};
use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};
use thread_priority::{ThreadPriority, ThreadPriorityValue};

use self::schedule::{Schedule, Task};
use crate::core::{IndexBudget, Map};

/// How often edited maps are asked whether a rebuild has been earned.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// On a scale of 0 to 99; on Linux it is nice 10. At the very lowest priority, a server kept busy by
/// unindexed searches would hardly ever finish the index that relieves it.
const PRIORITY: u8 = 22;

/// What an operator sets with flags.
#[derive(Clone, Copy)]
pub(crate) struct BuildOptions {
    /// How many builds may run at once; 0 builds nothing.
    pub(crate) threads: usize,
    pub(crate) budget: IndexBudget,
    /// The part of one core that rebuilds and cancelled builds may take, above 0 and up to 1.
    pub(crate) rebuild_share: f64,
}

/// What the builder is doing for one map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    /// A build waits or runs.
    Building,
    Idle,
    SwitchedOff,
}

/// The builder. The catalog tells it of every write, in each name's order.
pub(crate) struct Builds(Arc<Shared>);

struct Shared {
    schedule: Mutex<Schedule>,
    changed: Condvar,
    options: BuildOptions,
}

impl Builds {
    pub(super) fn start(options: BuildOptions) -> Result<Self, ThreadPoolBuildError> {
        let schedule = Mutex::new(Schedule::new(options.rebuild_share, Instant::now()));
        let builds = Self(Arc::new(Shared { schedule, changed: Condvar::new(), options }));
        for _ in 0..options.threads {
            // In a pool of its own, a build's parallel parts stay on this thread, at its priority.
            let pool =
                ThreadPoolBuilder::new().num_threads(1).thread_name(|_| "index".into()).build()?;
            let shared = Arc::clone(&builds.0);
            pool.spawn(move || shared.work());
        }
        Ok(builds)
    }

    /// Indexes a new map, and cancels the build of the one that it replaces.
    pub(super) fn uploaded(&self, name: &str, map: &Map) {
        self.update(|schedule| schedule.uploaded(name, map));
        self.0.changed.notify_one();
    }

    /// Lets a fork wait for its source's build, which then outlives the source.
    pub(super) fn forked(&self, name: &str, map: &Map, source: &str) {
        self.update(|schedule| schedule.forked(name, map, source));
    }

    pub(super) fn edited(&self, name: &str, map: &Map) {
        self.update(|schedule| schedule.edited(name, map));
    }

    pub(super) fn deleted(&self, name: &str) {
        self.update(|schedule| schedule.deleted(name));
    }

    fn update(&self, change: impl FnOnce(&mut Schedule)) {
        if self.0.options.threads > 0 {
            let mut schedule = self.0.schedule.lock();
            let was_idle = schedule.is_idle();
            change(&mut schedule);
            if was_idle {
                self.0.changed.notify_one();
            }
        }
    }

    pub(crate) fn activity(&self, name: &str) -> Activity {
        if self.0.options.threads == 0 {
            Activity::SwitchedOff
        } else if self.0.schedule.lock().is_building(name) {
            Activity::Building
        } else {
            Activity::Idle
        }
    }

    /// Cancels every build, and ends the threads.
    pub(super) fn stop(&self) {
        self.0.schedule.lock().stop();
        self.0.changed.notify_all();
    }
}

impl Drop for Builds {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn work(&self) {
        lower_priority();
        let mut schedule = self.schedule.lock();
        while !schedule.is_stopped() {
            // Finding an edited map's jobs compares grids, which must not hold up writes.
            let unexamined = schedule.unexamined(Instant::now());
            let examined = MutexGuard::unlocked(&mut schedule, || {
                unexamined
                    .into_iter()
                    .map(|(name, edit, map)| (name, edit, map.index_jobs()))
                    .collect()
            });
            schedule.examined(examined);
            if let Some(task) = schedule.next(Instant::now()) {
                let (ticket, cpu_time) = MutexGuard::unlocked(&mut schedule, || self.run(task));
                schedule.finished(&ticket, cpu_time, Instant::now());
            } else if schedule.is_stopped() {
                break;
            } else if schedule.is_idle() {
                self.changed.wait(&mut schedule);
            } else {
                self.changed.wait_for(&mut schedule, POLL_INTERVAL);
            }
        }
    }

    fn run(&self, Task { jobs, ticket }: Task) -> (Arc<schedule::Ticket>, Duration) {
        let started = ThreadTime::now();
        for job in jobs {
            if catch_unwind(AssertUnwindSafe(|| job.run(&self.options.budget, &ticket.cancelled)))
                .is_err()
            {
                tracing::error!(
                    map = ticket.name,
                    "an index build panicked; the map is served without it"
                );
            }
        }
        let cpu_time = started.elapsed();
        tracing::debug!(
            map = ticket.name,
            ?cpu_time,
            cancelled = ticket.is_cancelled(),
            "an index build ended"
        );
        (ticket, cpu_time)
    }
}

fn lower_priority() {
    let priority = ThreadPriorityValue::try_from(PRIORITY)
        .map_or(ThreadPriority::Min, ThreadPriority::Crossplatform);
    // This fails where the whole process already runs lower still.
    if let Err(error) = priority.set_for_current() {
        tracing::debug!(?error, "index builds keep the priority of the process");
    }
}
