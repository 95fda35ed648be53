//! JSON as the API reads and writes it: request bodies, their parts, and the map document.

/// Converts between a wire type and the core type inside it.
macro_rules! wraps {
    ($wire:ident, $inner:ty) => {
        impl From<$inner> for $wire {
            fn from(value: $inner) -> Self {
                Self(value)
            }
        }

        impl From<$wire> for $inner {
            fn from(wire: $wire) -> Self {
                wire.0
            }
        }
    };
}
pub(crate) use wraps;

pub(super) mod arrays;
pub(super) mod document;
pub(crate) mod enums;
mod floors;
mod geometry;
mod objects;
mod parse;
mod passages;
mod terrain;
mod write;

pub(crate) use document::{Fork, MapDocument, check_name};
pub(crate) use enums::{WireAlgorithm, WireDiagonal, WireHeuristic, WireTopology, wire_enum};
pub(crate) use geometry::{Whole, WirePoint, WireRect};
pub(crate) use objects::{WireEdit, WireMovement, WireProfile};
pub(super) use parse::parse_file;
pub(crate) use parse::{Object, parse, parse_value};
pub(crate) use passages::{WireBarrierChanges, WireLinkChanges, passage_changes};
pub(crate) use terrain::WireTerrain;
pub(crate) use write::write_document;
