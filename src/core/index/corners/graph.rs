//! The subgoal graph of Uras, Koenig and Hernández (2013): corners, joined where they reach each other directly.

use super::field::{Corner, Field, Found, LINE_WORK, UNBOUNDED};
use crate::core::grid::Grid;
use crate::core::index::{Meter, Refusal};

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub to: Corner,
    pub length: u64,
}

/// Distances in this graph equal those on the grid.
pub(super) struct Graph {
    starts: Vec<usize>,
    edges: Vec<Edge>,
}

impl Graph {
    pub fn build(grid: &Grid, field: &Field, meter: &Meter) -> Result<Self, Refusal> {
        let mut graph = Self { starts: vec![0], edges: Vec::new() };
        let mut neighbours = Vec::new();
        for corner in field.corners() {
            let (place, mut lines) = (field.place(corner), 0);
            for &cone in field.metric.cones() {
                field.sweep(
                    grid,
                    place,
                    cone,
                    UNBOUNDED,
                    |_| true,
                    |found| match found {
                        Found::Cells(..) => lines += 1,
                        Found::Corner(other) => neighbours.push(other),
                    },
                );
            }
            // Two cones share each ray.
            neighbours.sort_unstable();
            neighbours.dedup();
            let edge = |to| Edge { to, length: field.metric.exact(place, field.place(to)) };
            graph.edges.extend(neighbours.drain(..).map(edge));
            graph.starts.push(graph.edges.len());
            meter.charge(lines * LINE_WORK)?;
            meter.fits(field.bytes() + graph.bytes())?;
        }
        Ok(graph)
    }

    pub fn corner_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn edges(&self, corner: Corner) -> &[Edge] {
        &self.edges[self.starts[corner as usize]..self.starts[corner as usize + 1]]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.edges)
    }
}
