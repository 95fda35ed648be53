//! The way to the nearest goal from every cell at once.

use super::{MAX_ANSWERED_CELLS, spread, too_many_cells};
use crate::core::error::{check_at_least, check_count};
use crate::core::ground::Ground;
use crate::core::rounding::tidy;
use crate::core::scratch::Scratch;
use crate::core::search::Toll;
use crate::core::{Agent, Error, Interrupt, Map, Point, Rect};

const MAX_GOALS: usize = 100_000;

#[derive(Clone, Debug)]
pub(crate) struct FlowFieldRequest {
    pub agent: Agent,
    pub goals: Vec<Point>,
    pub max_cost: Option<f64>,
    pub rect: Option<Rect>,
}

/// Two arrays over `rect`, row by row.
#[derive(Clone, Debug)]
pub(crate) struct FlowField {
    pub rect: Rect,
    /// The cost to the nearest goal; infinite if there is none.
    pub costs: Vec<f64>,
    /// The next cell, as y × width + x of the map; −1 at a goal, or if there is none.
    pub next: Vec<i32>,
}

impl Map {
    pub(crate) fn flow_field(
        &self,
        request: &FlowFieldRequest,
        interrupt: &Interrupt,
    ) -> Result<FlowField, Error> {
        let &FlowFieldRequest { ref agent, ref goals, max_cost, rect } = request;
        if goals.is_empty() {
            return Err(Error::invalid("/goals", "goals is empty"));
        }
        check_count("/goals", goals.len(), MAX_GOALS)?;
        self.check_points("/goals", goals)?;
        check_at_least("/max_cost", max_cost, 0.0)?;
        rect.map_or(Ok(()), |rect| self.check_area(rect)).map_err(|error| error.at("/rect"))?;
        let view = self.view(agent)?;
        let ground = Ground::new(self, &view, &agent.avoid, None)?;
        let grid = ground.grid;
        let known_rect =
            rect.or(max_cost.is_none().then(|| grid.bounds())).map(check_size).transpose()?;

        let goals: Vec<Point> =
            goals.iter().copied().filter(|&goal| ground.is_free(goal)).collect();
        let searcher = &mut Scratch::borrow().searcher;
        // A crop is done once all its free cells are settled.
        let mut unsettled =
            rect.map_or(0, |rect| rect.points().filter(|&cell| ground.is_free(cell)).count());
        spread(searcher, &ground, (&goals, Toll::Left), max_cost, interrupt, |cell| {
            rect.is_some_and(|rect| {
                unsettled -= usize::from(rect.contains(cell));
                unsettled == 0
            })
        })?;
        let reached =
            || Rect::around(searcher.explored.iter().map(|&node| grid.point(node).into()));
        let rect = known_rect.map_or_else(|| check_size(reached()), Ok)?;

        let mut field = FlowField {
            rect,
            costs: vec![f64::INFINITY; rect.area()],
            next: vec![-1; rect.area()],
        };
        let width = rect.width.max(1) as usize;
        for ((costs, next), y) in
            field.costs.chunks_mut(width).zip(field.next.chunks_mut(width)).zip(rect.y..)
        {
            for ((cost, next), node) in
                costs.iter_mut().zip(next).zip(grid.node(Point::new(rect.x, y))..)
            {
                if let Some((settled_cost, parent)) = searcher.settled(node) {
                    let Point { x, y, .. } = grid.point(parent);
                    *cost = tidy(settled_cost);
                    *next = if parent == node { -1 } else { y * grid.width() + x };
                }
            }
        }
        Ok(field)
    }
}

fn check_size(rect: Rect) -> Result<Rect, Error> {
    if rect.area() <= MAX_ANSWERED_CELLS {
        return Ok(rect);
    }
    Err(too_many_cells("flow field", "crop it with rect or bound it with max_cost").at("/rect"))
}
