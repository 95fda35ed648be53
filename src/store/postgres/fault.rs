//! What can go wrong with the database, in words for the operator.

use std::error::Error;
use std::iter::successors;
use std::time::Duration;

use deadpool_postgres::PoolError;
use tokio_postgres::error::SqlState;

use crate::store::{Refusal, StoreError};

/// Why an exchange with the database failed. It may name hosts and users, so callers over HTTP do not see it.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("{}", describe(.0))]
    Driver(#[from] tokio_postgres::Error),
    #[error("the database gave no answer in {} s", .0.as_secs())]
    Silence(Duration),
    #[error("the connection is closed")]
    Closed,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// Gives up on `work` after `limit`.
pub(super) async fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, Fault>>,
) -> Result<T, Fault> {
    tokio::time::timeout(limit, work).await.unwrap_or(Err(Fault::Silence(limit)))
}

fn describe(error: &tokio_postgres::Error) -> String {
    error.as_db_error().map_or_else(|| with_causes(error), |error| error.message().to_owned())
}

/// The driver's errors say only their kind, and leave the rest to their sources.
pub(super) fn with_causes(error: &tokio_postgres::Error) -> String {
    let chain = successors(Some(error as &dyn Error), |&error| error.source());
    Vec::from_iter(chain.map(ToString::to_string)).join(": ")
}

impl From<PoolError> for Fault {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) => error.into(),
            // The pools have no hooks, and no time limits of their own.
            _ => Self::Closed,
        }
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Refused(refusal) => refusal,
            fault => Self::Io(fault.to_string()),
        }
    }
}

impl From<Fault> for StoreError {
    fn from(fault: Fault) -> Self {
        let cause = match fault {
            Fault::Driver(error) => match error.code() {
                Some(&SqlState::DISK_FULL) => return Self::Full,
                Some(&SqlState::LOCK_NOT_AVAILABLE) => "another replica is still writing this map",
                Some(_) => "the database refused; the server's log has the cause",
                None => "the database cannot be reached",
            },
            Fault::Refused(refusal) => return Self::Unavailable(refusal.to_string()),
            Fault::Silence(_) | Fault::Closed => "the database does not answer",
        };
        Self::Unavailable(cause.to_owned())
    }
}
