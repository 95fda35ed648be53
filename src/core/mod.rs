//! Maps, agents, searches and indexes. Nothing here is async or does I/O.

mod error;
mod geometry;
mod grid;
mod index;
mod interrupt;
mod map;
mod movement;

pub use error::{Error, ErrorKind};
pub use geometry::Point;
pub use map::Map;
pub use movement::{Diagonal, Movement};

pub(crate) use geometry::{Direction, Directions, Rect};
pub(crate) use index::{IndexBudget, IndexJob, IndexReport, Refusal};
pub(crate) use interrupt::Interrupt;
pub(crate) use map::{
    Agent, Avoid, Cell, Cells, Edit, Form, MapParts, Patch, Price, Profile, Terrain, Tile,
    check_cost,
};
pub(crate) use movement::Steps;
