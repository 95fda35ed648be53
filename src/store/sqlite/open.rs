//! Opening the file: lock it, check it, read every map, and only then allow anything to write to it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{self, Path};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row};

use crate::store::log::Revision;
use crate::store::tables::{Contents, MapRow, Tables};
use crate::store::{Lifetime, Refusal};

/// "GRID", in the file's header.
const APPLICATION_ID: i32 = 0x4752_4944;
/// The version of the tables, kept as SQLite's `user_version`.
pub(super) const FORMAT_VERSION: i32 = 1;

/// An open file. The connection closes before the lock is released.
pub(super) struct Database {
    pub(super) connection: Connection,
    _lock: File,
}

impl Database {
    pub(super) fn open(path: &Path) -> Result<(Self, Contents), Refusal> {
        // Links are followed first, so that two names for one file meet at one lock.
        let path = fs::canonicalize(path).or_else(|_| path::absolute(path))?;
        if path.is_dir() {
            return Err(Refusal::Io("it is a folder, not a file".into()));
        }
        let lock = lock(&path)?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
            | OpenFlags::SQLITE_OPEN_CREATE
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(&path, flags)?;
        // Closing would fold the write-ahead log into the file, and a refused file must stay as it is.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // With a write-ahead log, only FULL syncs at each commit. macOS also needs fullfsync for that.
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON",
        )?;
        let contents = if is_blank(&connection, &path)? {
            create(&mut connection)?;
            Contents::default()
        } else {
            check(&connection)?;
            read(&connection)?.replay()?
        };
        if connection.is_readonly(rusqlite::MAIN_DB)? {
            return Err(Refusal::Io("it is read-only".into()));
        }
        connection
            .execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216")?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        Ok((Self { connection, _lock: lock }, contents))
    }
}

/// Locks a file beside the database. SQLite's own exclusive mode would also shut out backups.
fn lock(database: &Path) -> Result<File, Refusal> {
    let mut path = database.as_os_str().to_owned();
    path.push("-lock");
    let file = File::options().create(true).write(true).truncate(false).open(path);
    let file = file
        .map_err(|error| Refusal::Io(format!("its folder must exist and be writable: {error}")))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Refusal::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

fn pragma(connection: &Connection, name: &str) -> rusqlite::Result<i32> {
    connection.pragma_query_value(None, name, |row| row.get(0))
}

fn is_blank(connection: &Connection, path: &Path) -> Result<bool, Refusal> {
    // SQLite takes a file of one byte for an empty database.
    if pragma(connection, "page_count")? == 0 {
        return Ok(fs::metadata(path)?.len() == 0);
    }
    let unclaimed = pragma(connection, "application_id")? == 0;
    Ok(unclaimed && !connection.prepare("SELECT 1 FROM sqlite_schema")?.exists([])?)
}

fn create(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction()?;
    transaction.execute_batch(include_str!("schema.sql"))?;
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    transaction.commit()
}

fn check(connection: &Connection) -> Result<(), Refusal> {
    if pragma(connection, "application_id")? != APPLICATION_ID {
        return Err(Refusal::Foreign);
    }
    let format = pragma(connection, "user_version")?;
    if format > FORMAT_VERSION {
        return Err(Refusal::newer_format(format, FORMAT_VERSION));
    }
    let verdict: String =
        connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(Refusal::Damaged(verdict.replace('\n', " ")));
    }
    Ok(())
}

pub(super) fn read(connection: &Connection) -> Result<Tables, Refusal> {
    let map = |row: &Row| {
        let lifetime = Lifetime::from_columns(row.get(3)?, row.get(4)?);
        Ok(MapRow { name: row.get(0)?, version: row.get(1)?, revision: row.get(2)?, lifetime })
    };
    let revision =
        |row: &Row| Ok(Revision { id: row.get(0)?, parent: row.get(1)?, data: row.get(2)? });
    let file = |row: &Row| Ok((row.get(0)?, row.get(1)?));
    Ok(Tables {
        revisions: select(
            connection,
            "SELECT id, parent, data FROM revisions ORDER BY id",
            revision,
        )?,
        maps: select(
            connection,
            "SELECT name, version, revision, ttl_ms, expires_ms FROM maps",
            map,
        )?,
        files: select(connection, "SELECT name, fingerprint FROM files", file)?,
        retired: connection.query_row("SELECT version FROM retired", [], |row| row.get(0))?,
    })
}

fn select<T, C: FromIterator<T>>(
    connection: &Connection,
    sql: &str,
    read_row: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<C> {
    connection.prepare(sql)?.query_map([], read_row)?.collect()
}

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => {
                Self::Damaged("it does not begin as an SQLite file does".into())
            }
            // Besides corruption, these are missing tables and values of the wrong type.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => {
                Self::Damaged(error.to_string())
            }
            Some(_) => Self::Io(error.to_string()),
        }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Io(error.to_string())
    }
}
