//! A map as one kind of agent sees it.

use std::sync::Arc;

use super::{Cells, Rules};
use crate::core::Error;
use crate::core::grid::Grid;
use crate::core::index::Indexing;

/// An agent's rules, with the grid and the index that follow from them.
#[derive(Debug)]
pub(crate) struct View {
    pub rules: Rules,
    pub indexing: Arc<Indexing>,
}

impl View {
    pub fn new(rules: Rules, cells: &Cells) -> Result<Self, Error> {
        let grid = Grid::blocked(cells.width(), cells.height(), rules.movement)
            .painted(0..cells.height(), rules.position_reader(cells))?;
        Ok(Self { rules, indexing: Arc::new(Indexing::new(grid)) })
    }

    /// The view after an edit that can have changed only `rows`.
    pub fn repainted(&self, rules: Rules, cells: &Cells, rows: &[usize]) -> Result<Self, Error> {
        if rows.is_empty() {
            return Ok(Self { rules, indexing: Arc::clone(&self.indexing) });
        }
        let grid =
            self.grid().clone().painted(rows.iter().copied(), rules.position_reader(cells))?;
        Ok(Self { rules, indexing: self.indexing.after_edit(grid, rows) })
    }

    #[inline]
    pub fn grid(&self) -> &Grid {
        self.indexing.grid()
    }
}
