//! `gridroute copy-store`: moving a deployment from one store to another.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::Outcome;
use crate::store;

#[derive(clap::Args)]
pub(super) struct CopyStoreArgs {
    /// An SQLite file whose server is stopped, or a postgres:// URL
    from: PathBuf,
    /// An SQLite file or a postgres:// URL that has never held a map
    to: PathBuf,
}

pub(super) fn run(args: &CopyStoreArgs) -> Outcome {
    let count = tokio::runtime::Runtime::new()?.block_on(store::copy(&args.from, &args.to))?;
    writeln!(io::stdout(), "copied {count} {}", if count == 1 { "map" } else { "maps" })?;
    Ok(ExitCode::SUCCESS)
}
