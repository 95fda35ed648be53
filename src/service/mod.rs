//! What stands between HTTP and the core: the named maps, and the pool that searches run on.

mod pool;

use std::time::Duration;

pub(crate) use pool::{Pool, PoolError};

/// The limits that an operator sets with flags.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// Bytes in a map upload, after decompression.
    pub(crate) max_body: usize,
    /// Bytes in a query, after decompression.
    pub(crate) max_query_body: usize,
    /// Cells in one map.
    pub(crate) max_cells: usize,
    /// Queries in one batch.
    pub(crate) max_batch: usize,
    /// Time for one query or batch.
    pub(crate) timeout: Duration,
}
