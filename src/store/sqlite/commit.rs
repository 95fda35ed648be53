//! Writes as SQL: one transaction, and so one sync, for a whole group.

use std::slice;

use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};

use super::open::FORMAT_VERSION;
use crate::store::log::{Extension, RevisionId};
use crate::store::{Head, Lifetime, Save, StoreError, Write, record};

type Outcome = Result<Option<Head>, StoreError>;

/// A write with its records encoded: a save has an extension or an image.
pub(super) struct Prepared {
    pub(super) write: Write,
    pub(super) extension: Option<Extension>,
    pub(super) image: Option<Vec<u8>>,
}

/// Commits the writes, and gives the outcome of each.
pub(super) fn group(connection: &mut Connection, writes: &[Prepared]) -> Vec<Outcome> {
    let error = match transact(connection, writes) {
        Ok(outcomes) => return outcomes,
        Err(error) => error,
    };
    // A commit that failed only at its sync is complete in the write-ahead log, where a restart would find
    // it. Any new write starts at the same place in that log, and so destroys it.
    if error.sqlite_error_code() == Some(ErrorCode::SystemIoFailure) {
        let _ = connection.pragma_update(None, "user_version", FORMAT_VERSION);
    }
    // A checkpoint lets the log start over in the space that it has, which gives a delete room on a full disk.
    let _ = connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
    if writes.len() > 1 && error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) {
        // One large upload that does not fit must not take small patches down with it.
        return writes.iter().flat_map(|write| group(connection, slice::from_ref(write))).collect();
    }
    tracing::error!(%error, "a write to the store failed");
    let failure = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => StoreError::Full,
        _ => StoreError::Unavailable(error.to_string()),
    };
    vec![Err(failure); writes.len()]
}

fn transact(connection: &mut Connection, writes: &[Prepared]) -> rusqlite::Result<Vec<Outcome>> {
    if writes.is_empty() {
        return Ok(Vec::new());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let outcomes =
        writes.iter().map(|write| apply(&transaction, write)).collect::<Result<_, _>>()?;
    transaction.commit()?;
    Ok(outcomes)
}

fn apply(db: &Connection, prepared: &Prepared) -> rusqlite::Result<Outcome> {
    let Write { name, expected, save } = &prepared.write;
    let current: Option<(u64, RevisionId)> = db
        .prepare_cached("SELECT version, revision FROM maps WHERE name = ?")?
        .query_row([name], |row| row.try_into())
        .optional()?;
    let (version, old_revision) = current.unzip();
    if version != *expected {
        return Ok(Err(StoreError::Conflict));
    }
    let head = match save {
        Some(save) => {
            let previous = match version {
                Some(version) => version,
                None => db
                    .prepare_cached("SELECT version FROM retired")?
                    .query_row([], |row| row.get(0))?,
            };
            let (revision, log_weight) = append(db, prepared, save)?;
            let head = Head { version: previous + save.versions, revision, log_weight };
            point(db, name, head, save)?;
            Some(head)
        }
        None => {
            db.prepare_cached("DELETE FROM maps WHERE name = ?")?.execute([name])?;
            db.prepare_cached("UPDATE retired SET version = ?1 WHERE version < ?1")?
                .execute([version])?;
            None
        }
    };
    collect_unused(db, old_revision)?;
    Ok(Ok(head))
}

/// Stores a save's records, and gives the last revision with the weight of its log.
fn append(
    db: &Connection,
    prepared: &Prepared,
    save: &Save,
) -> rusqlite::Result<(RevisionId, u64)> {
    let mut insert = db.prepare_cached("INSERT INTO revisions (parent, data) VALUES (?, ?)")?;
    if let Some(extension) = &prepared.extension
        && db.prepare_cached("SELECT 1 FROM revisions WHERE id = ?")?.exists([extension.parent])?
    {
        let mut revision = extension.parent;
        for record in &extension.records {
            revision = insert.insert(params![revision, record])?;
        }
        return Ok((revision, extension.log_weight));
    }
    let image = match &prepared.image {
        Some(image) => image,
        // A fork's source was replaced, compacted or deleted since the fork was taken.
        None => &record::encode_image(&save.map),
    };
    Ok((insert.insert(params![None::<RevisionId>, image])?, 0))
}

/// Points a name at its new head.
fn point(db: &Connection, name: &str, head: Head, save: &Save) -> rusqlite::Result<()> {
    let (ttl, expires) = Lifetime::columns(save.lifetime);
    db.prepare_cached(
        "REPLACE INTO maps (name, version, revision, ttl_ms, expires_ms) VALUES (?, ?, ?, ?, ?)",
    )?
    .execute(params![name, head.version, head.revision, ttl, expires])?;
    if let Some(fingerprint) = &save.file {
        db.prepare_cached("REPLACE INTO files (name, fingerprint) VALUES (?, ?)")?
            .execute([name, fingerprint])?;
    }
    Ok(())
}

/// Deletes a revision, and then its ancestors, as long as no map and no other revision needs them.
fn collect_unused(db: &Connection, mut revision: Option<RevisionId>) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached(
        "DELETE FROM revisions WHERE id = ?1
           AND NOT EXISTS (SELECT 1 FROM maps WHERE revision = ?1)
           AND NOT EXISTS (SELECT 1 FROM revisions WHERE parent = ?1)
         RETURNING parent",
    )?;
    while let Some(id) = revision {
        revision = delete.query_row([id], |row| row.get(0)).optional()?.flatten();
    }
    Ok(())
}
