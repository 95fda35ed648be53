//! The cap on connections.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Connections past the cap that are kept for a moment, to pass a health check or hear a refusal.
const SPARE: usize = 64;

pub(crate) struct Seats {
    regular: Arc<Semaphore>,
    spare: Arc<Semaphore>,
    count: usize,
}

/// One connection's place, given up when dropped.
pub(super) struct Seat {
    pub(super) is_spare: bool,
    _permit: OwnedSemaphorePermit,
}

impl Seats {
    pub(crate) fn new(count: usize) -> Self {
        let count = count.min(Semaphore::MAX_PERMITS);
        Self { regular: Semaphore::new(count).into(), spare: Semaphore::new(SPARE).into(), count }
    }

    /// Waits if even the spare seats are taken, which leaves further callers in the kernel's backlog.
    pub(super) async fn take(&self) -> Seat {
        let (is_spare, permit) = tokio::select! {
            biased;
            permit = Arc::clone(&self.regular).acquire_owned() => (false, permit),
            permit = Arc::clone(&self.spare).acquire_owned() => (true, permit),
        };
        Seat { is_spare, _permit: permit.expect("the semaphores are never closed") }
    }

    pub(super) fn taken(&self) -> usize {
        self.count + SPARE - self.regular.available_permits() - self.spare.available_permits()
    }
}
