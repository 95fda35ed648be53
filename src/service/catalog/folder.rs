//! Loading a folder of map files at start.
//!
//! A file is loaded only if it is new or has changed since it was last loaded, so that a restart does
//! not undo the edits, or the deletion, of its map.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, io, iter};

use rayon::prelude::*;

use super::{Catalog, Change, Condition};
use crate::formats::{self, Content, Limits, Options, json};

/// Files are read this many at a time, on all cores, and their writes share commits.
const BATCH: usize = 32;

type Failure = Box<dyn Error + Send + Sync>;

impl Catalog {
    /// Loads the map files at `path`, which is a folder or one file. A bad file is logged, and the others load.
    pub(crate) async fn load_files(&self, path: &Path, limits: Limits) -> io::Result<()> {
        let mut forks = Vec::new();
        for batch in files_by_name(path)?.chunks(BATCH) {
            let (catalog, batch) = (self.clone(), batch.to_vec());
            let read = move || {
                Vec::from_par_iter(
                    batch.into_par_iter().filter_map(|file| catalog.read(file, &limits)),
                )
            };
            let (batch_forks, maps) =
                tokio::task::spawn_blocking(read).await?.into_iter().partition(Loaded::is_fork);
            forks.extend::<Vec<_>>(batch_forks);
            self.save(maps).await;
        }
        // A fork comes after every map that could be its source.
        for fork in forks {
            self.save(vec![fork]).await;
        }
        Ok(())
    }

    fn read(&self, (name, path): (String, PathBuf), limits: &Limits) -> Option<Loaded> {
        let change = self
            .change_if_new(&name, &path, limits)
            .inspect_err(|error| report(&path, error))
            .ok()??;
        Some(Loaded { name, path, change })
    }

    fn change_if_new(
        &self,
        name: &str,
        path: &Path,
        limits: &Limits,
    ) -> Result<Option<Change>, Failure> {
        json::check_name(name)?;
        if self.0.files.get(name).is_some_and(|fingerprint| is_unchanged(path, fingerprint)) {
            return Ok(None);
        }
        let reading = formats::read_file(path, &Options::default(), limits)?;
        let file = Some(fingerprint(path, &reading.report.companions)?);
        let ttl = super::time_to_live(reading.ttl_s)?;
        Ok(Some(Change::Put { content: reading.content, ttl, file }))
    }

    async fn save(&self, files: Vec<Loaded>) {
        let writes: Vec<_> = (files.into_iter())
            .map(|Loaded { name, path, change }| {
                (self.write(&name, change, Condition::default()), name, path)
            })
            .collect();
        for (write, name, path) in writes {
            match write.await {
                Ok(_) => tracing::info!(map = name, file = ?path, "loaded a map file"),
                Err(error) => report(&path, &error),
            }
        }
    }
}

struct Loaded {
    name: String,
    path: PathBuf,
    change: Change,
}

impl Loaded {
    fn is_fork(&self) -> bool {
        matches!(self.change, Change::Put { content: Content::Fork(_), .. })
    }
}

fn report(path: &Path, cause: &impl ToString) {
    tracing::warn!(file = ?path, cause = ?cause.to_string(), "skipped a map file");
}

/// The map files at `path` with their stems. Of two with one stem, the first by file name is taken.
fn files_by_name(path: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut paths = vec![path.to_owned()];
    if !path.is_file() {
        paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        paths.retain(|path| path.is_file() && formats::is_map_file(path));
        paths.sort();
    }
    let mut files: BTreeMap<String, PathBuf> = BTreeMap::new();
    for path in paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        match files.get(&name) {
            Some(first) => report(&path, &format!("{} has the same name", first.display())),
            None => drop(files.insert(name, path)),
        }
    }
    Ok(files.into_iter().collect())
}

/// A checksum of a file and its companions, then the companions' paths, one to a line.
fn fingerprint(path: &Path, companions: &[impl AsRef<str>]) -> io::Result<String> {
    let companions = companions.iter().map(AsRef::as_ref);
    let mut checksum = flate2::CrcWriter::new(io::sink());
    let mut length = 0;
    for file in
        iter::once(path.to_owned()).chain(companions.clone().map(|name| path.with_file_name(name)))
    {
        length += io::copy(&mut fs::File::open(file)?, &mut checksum)?;
    }
    let sum = format!("{:08x} {length}", checksum.crc().sum());
    Ok(companions.fold(sum, |text, name| text + "\n" + name))
}

fn is_unchanged(path: &Path, last: &str) -> bool {
    let companions: Vec<_> = last.lines().skip(1).collect();
    fingerprint(path, &companions).is_ok_and(|now| now == last)
}
