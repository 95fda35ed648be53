//! Stopping a query from outside.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::{Error, ErrorKind};

/// What long queries poll to learn that they should give up.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interrupt<'a> {
    pub deadline: Option<Instant>,
    pub cancelled: Option<&'a AtomicBool>,
}

impl Interrupt<'_> {
    pub fn is_due(&self) -> bool {
        self.cancelled.is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.is_due() { Err(Self::error()) } else { Ok(()) }
    }

    pub fn error() -> Error {
        Error::new(ErrorKind::Interrupted, "the time limit passed before the query was done")
    }
}
