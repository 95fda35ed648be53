//! Maps, agents, searches and indexes. Nothing here is async or does I/O.

mod error;
mod geometry;
mod grid;
mod ground;
mod index;
mod interrupt;
mod layout;
mod map;
pub(crate) mod memory;
mod movement;
mod navmesh;
mod query;
mod rounding;
mod route;
mod scratch;
mod search;
#[cfg(test)]
mod tests;
mod topology;

pub use error::{Error, ErrorKind};
pub use geometry::Point;
pub use map::Map;
pub use movement::{Diagonal, Movement};
pub use route::{Algorithm, Output, Route, RouteRequest, Status};

pub(crate) use geometry::{Direction, Directions, Rect};
pub(crate) use index::{IndexBudget, IndexJob, IndexReport, Refusal};
pub(crate) use interrupt::{Interrupt, Overseer};
pub(crate) use layout::Layout;
pub(crate) use map::{
    Agent, Avoid, Cell, Cells, Edit, Form, MapParts, Patch, Price, Profile, Terrain, Tile,
    check_cost,
};
pub(crate) use map::{Edge, Link, PassageChanges, Space};
pub(crate) use movement::Steps;
pub(crate) use navmesh::{Mesh, MeshGoal, MeshRequest, Place};
pub(crate) use query::{
    FieldOfViewRequest, FlowField, FlowFieldRequest, MatrixRequest, PathCheck, PathCheckRequest,
    Range, RangeRequest, SightRequest,
};
pub(crate) use route::{Goal, Heuristic};
pub(crate) use topology::Topology;

/// The cores that this process may use.
pub(crate) fn cpu_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
