//! Preprocessed route indexes.

mod corners;
mod hierarchy;
mod kinds;
mod landmarks;
mod lineage;
mod meter;

pub(crate) use kinds::{Guide, Index, IndexScratch};
pub(crate) use lineage::{IndexJob, IndexReport, Indexing, Usable};
pub(crate) use meter::{IndexBudget, Meter, Refusal};
