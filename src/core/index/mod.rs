//! Preprocessed route indexes.

mod corners;
mod hierarchy;
mod lineage;
mod meter;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub(crate) use lineage::{IndexJob, IndexReport, Indexing, Usable};
pub(crate) use meter::{IndexBudget, Meter, Refusal};

use super::grid::Grid;

/// An index, with the grid that it was built on.
#[derive(Debug)]
pub(crate) struct Index {
    grid: Arc<Grid>,
    build_time: Duration,
}

impl Index {
    fn build(_: Arc<Grid>, _: IndexBudget, _: &AtomicBool) -> Result<Self, Refusal> {
        Err(Refusal::TooMuchWork)
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    fn kind(&self) -> &'static str {
        "none"
    }

    fn bytes(&self) -> usize {
        0
    }
}
