//! Editing a map.

use std::ops::Range;

use super::{Agent, Cell, Map, MapParts, Terrain, check_cost};
use crate::core::error::check_count;
use crate::core::{Error, ErrorKind, Point, Rect};

/// The most cells that one patch may paint, counting a cell each time, beyond one coat of the map.
const MAX_REPAINTED_CELLS: usize = 1 << 26;

/// The most pairs in `keep_connected`.
const MAX_PAIRS: usize = 10_000;

/// Sets every cell of an area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edit {
    pub area: Rect,
    pub cell: Cell,
}

/// Changes that apply whole or not at all.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Patch {
    pub edits: Vec<Edit>,
    /// New prices, set among the map's.
    pub terrain: Terrain,
    /// The patch is refused if afterwards the first of a pair cannot reach the second.
    pub keep_connected: Vec<[Point; 2]>,
    /// Who `keep_connected` is checked for.
    pub profile: Option<String>,
}

impl Map {
    /// The map after `patch`. It shares all that did not change with this one.
    pub(crate) fn patched(&self, patch: &Patch) -> Result<Self, Error> {
        let old = self.parts();
        patch.terrain.validate()?;
        let parts = MapParts {
            cells: old.cells.clone(),
            form: old.form,
            terrain: old.terrain.merged(&patch.terrain),
            movement: old.movement,
            profiles: old.profiles.clone(),
        };
        self.check_edits(&patch.edits, &parts.rules()?.terrain)?;
        let parts = MapParts { cells: old.cells.painted(&patch.edits), ..parts };
        let edited: Vec<Range<usize>> = patch
            .edits
            .iter()
            .map(|edit| edit.area.y as usize..edit.area.bottom() as usize)
            .collect();
        let patched = Self::assemble(parts, |name, rules, cells| {
            let before = self.named_view(name)?;
            let mut stale = edited.clone();
            if rules.terrain != before.rules.terrain {
                let cost = |terrain: &Terrain, cell| terrain.cost(cell).to_bits();
                stale.extend(cells.rows_holding(|cell| {
                    cost(&rules.terrain, cell) != cost(&before.rules.terrain, cell)
                }));
            }
            let rows = rows_of_positions(stale, rules.size as usize);
            before.repainted(rules, cells, &rows)
        })?;
        patched.check_connected(patch)?;
        Ok(patched)
    }

    fn check_edits(&self, edits: &[Edit], terrain: &Terrain) -> Result<(), Error> {
        let limit = MAX_REPAINTED_CELLS + self.width() * self.height();
        let mut painted = 0;
        for (index, edit) in edits.iter().enumerate() {
            let field = |name: &str| format!("/edits/{index}/{name}");
            self.check_area(edit.area).map_err(|error| error.under(&format!("/edits/{index}")))?;
            match edit.cell {
                Cell::Cost(cost) => check_cost(cost).map_err(|error| error.at(field("cost")))?,
                Cell::Tile(tile) if terrain.cost(edit.cell).is_nan() => {
                    let detail =
                        format!("tile {:?} has no price: give it one in terrain", tile.to_string());
                    return Err(Error::new(ErrorKind::InvalidMap, detail).at(field("tile")));
                }
                Cell::Tile(_) | Cell::Blocked => {}
            }
            painted += edit.area.area();
            if painted > limit {
                let detail =
                    format!("the edits paint more than the limit of {limit} cells for this map");
                return Err(Error::new(ErrorKind::TooLarge, detail).at("/edits"));
            }
        }
        Ok(())
    }

    fn check_connected(&self, patch: &Patch) -> Result<(), Error> {
        check_count("/keep_connected", patch.keep_connected.len(), MAX_PAIRS)?;
        let view = self.view(&Agent { profile: patch.profile.clone(), ..Agent::default() })?;
        let grid = view.grid();
        for (index, pair) in patch.keep_connected.iter().enumerate() {
            self.check_points(format_args!("/keep_connected/{index}"), pair)?;
        }
        let is_cut = |&[from, to]: &[Point; 2]| {
            !(grid.is_free(from) && grid.is_free(to) && grid.connected(from, to))
        };
        match patch.keep_connected.iter().position(is_cut) {
            None => Ok(()),
            Some(index) => {
                let [from, to] = patch.keep_connected[index];
                let detail = format!("after this patch {from} could not reach {to}");
                Err(Error::new(ErrorKind::WouldDisconnect, detail)
                    .at(format!("/keep_connected/{index}")))
            }
        }
    }
}

/// The rows, from the top, in which an agent of `size` can stand on any of the rows `of_cells`.
fn rows_of_positions(mut of_cells: Vec<Range<usize>>, size: usize) -> Vec<usize> {
    of_cells.sort_unstable_by_key(|rows| rows.start);
    let mut rows = Vec::new();
    for range in of_cells {
        let unlisted = rows.last().map_or(0, |last| last + 1);
        rows.extend(range.start.saturating_sub(size - 1).max(unlisted)..range.end);
    }
    rows
}
