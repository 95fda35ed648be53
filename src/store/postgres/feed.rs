//! Word of what other replicas write.
//!
//! PostgreSQL never repeats a notification, so a [`Notice`] is only a reason to look. What is missed is
//! found by a survey of all names.

use std::fmt;
use std::future::poll_fn;

use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_postgres::{AsyncMessage, Client, Row};

use super::{Fault, PATIENCE, SharedStore, schema, within};
use crate::store::Head;
use crate::store::log::RevisionId;

/// What a name held at some moment.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Notice {
    pub(crate) name: String,
    pub(super) state: Option<Version>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Version {
    pub(super) number: u64,
    pub(super) revision: RevisionId,
    /// The version at which the map was uploaded or forked. All since are edits.
    pub(super) born: u64,
    /// The map that it was forked from.
    pub(super) source: Option<String>,
}

impl Notice {
    pub(super) const SEND: &str = "SELECT pg_notify('gridroute', $1)";

    pub(crate) fn absent(name: String) -> Self {
        Self { name, state: None }
    }

    /// Reads the columns of `maps`, which are null if the name is free.
    pub(super) fn from_row(name: String, row: &Row) -> Result<Self, Fault> {
        let Some(number) = row.try_get::<_, Option<i64>>("version")? else {
            return Ok(Self::absent(name));
        };
        let state = Version {
            number: number as u64,
            revision: row.try_get("revision")?,
            born: row.try_get::<_, i64>("born")? as u64,
            source: row.try_get("source")?,
        };
        Ok(Self { name, state: Some(state) })
    }

    /// Reads what `Display` writes. Later releases may add words.
    fn parse(payload: &str) -> Option<Self> {
        let mut words = payload.split(' ');
        let name = words.next()?.to_owned();
        let Some(number) = words.next() else { return Some(Self::absent(name)) };
        let state = Version {
            number: number.parse().ok()?,
            revision: words.next()?.parse().ok()?,
            born: words.next()?.parse().ok()?,
            source: words.next().filter(|source| !source.is_empty()).map(str::to_owned),
        };
        Some(Self { name, state: Some(state) })
    }

    pub(super) fn version(&self) -> Option<u64> {
        self.state.as_ref().map(|state| state.number)
    }

    pub(super) fn revision(&self) -> Option<RevisionId> {
        self.state.as_ref().map(|state| state.revision)
    }

    /// Whether it tells of this very state. Versions alone would not do: a restored database reuses them.
    pub(crate) fn describes(&self, head: Option<Head>) -> bool {
        self.version().zip(self.revision()) == head.map(|head| (head.version, head.revision))
    }

    /// The map that this one was forked from, if that happened after `head`.
    pub(crate) fn forked_since(&self, head: Option<Head>) -> Option<&str> {
        let state = self.state.as_ref()?;
        state.source.as_deref().filter(|_| head.is_none_or(|head| head.version < state.born))
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        let Some(Version { number, revision, born, source }) = &self.state else { return Ok(()) };
        write!(out, " {number} {revision} {born} {}", source.as_deref().unwrap_or_default())
    }
}

/// A connection that listens. It closes when this is dropped.
pub(crate) struct Feed {
    client: Client,
    _driver: JoinSet<()>,
}

impl SharedStore {
    /// Starts listening. The channel gives each notice from now on, and last why the connection ended.
    pub(crate) async fn listen(
        &self,
    ) -> Result<(Feed, mpsc::UnboundedReceiver<Result<Notice, Fault>>), Fault> {
        // Whatever ended the last feed has probably cut the idle connections too.
        self.0.readers.distrust();
        self.0.writers.distrust();
        within(PATIENCE, async {
            let address = &self.0.address;
            let (client, mut connection) = address.config.connect(address.tls.clone()).await?;
            let (sender, notices) = mpsc::unbounded_channel();
            let mut driver = JoinSet::new();
            driver.spawn(async move {
                while let Some(message) = poll_fn(|context| connection.poll_message(context)).await
                {
                    match message {
                        Ok(AsyncMessage::Notification(sent)) => {
                            drop(
                                Notice::parse(sent.payload()).map(|notice| sender.send(Ok(notice))),
                            );
                        }
                        Ok(_) => {}
                        Err(error) => return drop(sender.send(Err(error.into()))),
                    }
                }
            });
            client.batch_execute("LISTEN gridroute").await?;
            Ok((Feed { client, _driver: driver }, notices))
        })
        .await
    }
}

impl Feed {
    /// A notice of every map that there is. An answer also shows that the feed's connection is alive.
    pub(crate) async fn survey(&self) -> Result<Vec<Notice>, Fault> {
        within(PATIENCE, async {
            let format = self.client.query_one("SELECT format FROM gridroute.store", &[]).await?;
            schema::check_format(format.try_get(0)?)?;
            let sql = "SELECT name, version, revision, born, source FROM gridroute.maps";
            let rows = self.client.query(sql, &[]).await?;
            rows.iter().map(|row| Notice::from_row(row.try_get(0)?, row)).collect()
        })
        .await
    }
}
