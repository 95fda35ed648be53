//! The other questions that a game asks of its map.

mod check;
mod flow;
mod matrix;
mod range;
mod vision;

pub(crate) use check::{PathCheck, PathCheckRequest};
pub(crate) use flow::{FlowField, FlowFieldRequest};
pub(crate) use matrix::MatrixRequest;
pub(crate) use range::{Range, RangeRequest};
pub(crate) use vision::{FieldOfViewRequest, SightRequest};

use super::ground::Ground;
use super::rounding::inclusive;
use super::search::{Bounds, CellSteps, Ending, Everywhere, Searcher, Toll};
use super::{Error, ErrorKind, Interrupt, Point};

/// The most cells in the answer to a range or a flow field.
const MAX_ANSWERED_CELLS: usize = 1 << 22;

fn too_many_cells(what: &str, advice: &str) -> Error {
    Error::new(
        ErrorKind::TooLarge,
        format!("the {what} covers more than the limit of {MAX_ANSWERED_CELLS} cells; {advice}"),
    )
}

/// Settles the cells within `max_cost` of `starts`, at their true costs, until `aim` says to stop.
fn spread(
    searcher: &mut Searcher,
    ground: &Ground,
    (starts, toll): (&[Point], Toll),
    max_cost: Option<f64>,
    interrupt: &Interrupt,
    mut aim: Everywhere<impl FnMut(Point) -> bool>,
) -> Result<(), Error> {
    let bounds = Bounds {
        max_cost: max_cost.map_or(f64::MAX, inclusive),
        record: true,
        ..Bounds::none(interrupt)
    };
    if searcher.search(&CellSteps::new(ground, toll), starts, &mut aim, bounds)
        == Ending::OutOfBudget
    {
        return Err(Interrupt::error());
    }
    let (grid, even_cost) = (ground.grid, ground.even_cost());
    let lengths = [grid.movement().diagonal_cost, 1.0];
    searcher.reprice(|parent, child, by_link| {
        let (from, to) = if toll == Toll::Left { (child, parent) } else { (parent, child) };
        if by_link && let Some(cost) = grid.hop_cost(grid.point(from), grid.point(to)) {
            return cost;
        }
        let is_straight = (from.abs_diff(to) == 1) | (from.abs_diff(to) == grid.stride());
        even_cost.unwrap_or_else(|| ground.cost(grid.point(to))) * lengths[usize::from(is_straight)]
    });
    Ok(())
}
