//! Pools of connections, which take one back only when its last exchange is known to be over.

use deadpool_postgres::{Manager, Object, Pool};
use tokio_postgres::Row;
use tokio_postgres::types::ToSql;

use super::{Address, Fault};

pub(super) struct Connections(Pool);

impl Connections {
    /// Connections are made as they are needed.
    pub(super) fn new(address: &Address, most: usize) -> Self {
        let manager = Manager::new(address.config.clone(), address.tls.clone());
        let pool = Pool::builder(manager).max_size(most).build();
        Self(pool.expect("only a pool with time limits can fail to build"))
    }

    pub(super) async fn lease(&self) -> Result<Lease, Fault> {
        Ok(Lease(Some(self.0.get().await?)))
    }

    /// Closes the idle connections: after one has failed, the others are likely dead without knowing it.
    pub(super) fn distrust(&self) {
        let _ = self.0.retain(|_, _| false);
    }

    pub(super) fn close(&self) {
        self.0.close();
    }
}

/// A connection in use. Dropping it closes it, which also ends its transaction and frees its locks.
pub(super) struct Lease(Option<Object>);

impl Lease {
    pub(super) fn client(&self) -> &Object {
        self.0.as_ref().expect("a lease has its connection until it ends")
    }

    /// Runs a statement, which each connection prepares once.
    pub(super) async fn query(
        &self,
        sql: &str,
        values: &[&(dyn ToSql + Sync)],
    ) -> Result<Vec<Row>, Fault> {
        let statement = self.client().prepare_cached(sql).await?;
        Ok(self.client().query(&statement, values).await?)
    }

    /// As [`Lease::query`], for a statement that gives one row.
    pub(super) async fn row(
        &self,
        sql: &str,
        values: &[&(dyn ToSql + Sync)],
    ) -> Result<Row, Fault> {
        let statement = self.client().prepare_cached(sql).await?;
        Ok(self.client().query_one(&statement, values).await?)
    }

    pub(super) async fn script(&self, sql: &str) -> Result<(), Fault> {
        Ok(self.client().batch_execute(sql).await?)
    }

    /// Returns the connection to its pool. It must be outside any transaction.
    pub(super) fn give_back(mut self) {
        self.0 = None;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        drop(self.0.take().map(Object::take));
    }
}
