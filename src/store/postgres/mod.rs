//! The store that replicas share, with PostgreSQL as their only coordinator.
//!
//! A writer takes a name's [`Turn`], catches up, drafts and commits, so every replica's checks run against
//! the latest state. The others hear of it through their [`Feed`], and fetch the revisions that they lack.

mod address;
mod connections;
mod fault;
mod feed;
mod fetch;
mod schema;
#[cfg(test)]
mod tests;
mod tls;
mod turn;
mod write;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub(super) use self::address::Address;
use self::connections::{Connections, Lease};
pub(crate) use self::fault::Fault;
use self::fault::within;
pub(crate) use self::feed::{Feed, Notice};
pub(crate) use self::fetch::{Fetched, Held};
pub(crate) use self::turn::Turn;
use super::tables::Tables;
use super::{Head, Opened, Pending, Refusal, Store, StoreError, Write, blocking};

/// How long a small exchange may take, with its waits for a connection and a lock.
const PATIENCE: Duration = Duration::from_secs(10);
/// How many names one replica writes at once. The database joins their commits.
const WRITERS: usize = 8;
/// Apart from the writers, so that changes keep arriving while those wait for locks.
const READERS: usize = 4;
/// "GRID". Alone, the advisory lock for creating the tables; with a name's CRC-32, that name's lock.
const LOCK_SPACE: i32 = 0x4752_4944;
/// The random part of a revision's id: see schema.sql.
const RANDOM_BITS: i32 = 20;

/// A handle to the database.
#[derive(Clone)]
pub(crate) struct SharedStore(Arc<Shared>);

struct Shared {
    address: Address,
    writers: Connections,
    readers: Connections,
    /// Set by a failed write and cleared by a good one, so that an outage is logged once.
    failing: AtomicBool,
}

pub(super) async fn open(address: &Address) -> Result<Opened, Refusal> {
    let db = connect(address).await?;
    within(PATIENCE, schema::prepare(&db)).await?;
    let tables = schema::read(&db).await?;
    let contents = blocking(move || tables.replay()).await?;
    let store = SharedStore(Arc::new(Shared {
        address: address.clone(),
        writers: Connections::new(address, WRITERS),
        readers: Connections::new(address, READERS),
        failing: false.into(),
    }));
    Ok(Opened { store: Box::new(store), maps: contents.maps, files: contents.files })
}

pub(super) async fn export(address: &Address) -> Result<Tables, Refusal> {
    let db = connect(address).await?;
    if !schema::exists(&db).await? {
        return Err(Refusal::Io("it has no gridroute tables".into()));
    }
    Ok(schema::read(&db).await?)
}

pub(super) async fn import(address: &Address, tables: &Tables) -> Result<(), Refusal> {
    let db = connect(address).await?;
    schema::prepare(&db).await?;
    Ok(schema::fill(&db, tables).await?)
}

async fn connect(address: &Address) -> Result<Lease, Fault> {
    within(PATIENCE, Connections::new(address, 1).lease()).await
}

impl SharedStore {
    /// Logs why a write failed, and gives what its caller is told.
    pub(crate) fn failed(&self, fault: Fault) -> StoreError {
        if self.0.failing.swap(true, Ordering::Relaxed) {
            tracing::debug!(cause = ?fault.to_string(), "another write to the store failed");
        } else {
            tracing::error!(cause = ?fault.to_string(), "a write to the store failed");
        }
        self.0.writers.distrust();
        fault.into()
    }
}

impl Store for SharedStore {
    fn commit(&self, write: Write) -> Pending<'_, Result<Option<Head>, StoreError>> {
        Box::pin(async move { self.turn(&write.name).await?.commit(write, None).await })
    }

    fn close(&self) -> Pending<'_, ()> {
        Box::pin(async {
            self.0.writers.close();
            self.0.readers.close();
        })
    }

    fn shared(&self) -> Option<&SharedStore> {
        Some(self)
    }
}
