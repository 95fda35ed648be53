//! What a route query answers, and how it is written out from the turns that were found.

use super::{Algorithm, Output, RouteRequest, runs};
use crate::core::Point;
use crate::core::ground::Ground;
use crate::core::rounding::tidy;

/// Whether there is a route, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The path reaches the goal.
    Found,
    /// The start is blocked.
    StartBlocked,
    /// The goal is blocked.
    GoalBlocked,
    /// No route exists.
    Unreachable,
    /// The straight line is not walkable.
    Obstructed,
    /// No route is within `max_cost`.
    TooCostly,
    /// The search was stopped; a route may or may not exist.
    OutOfBudget,
    /// The path only nears the goal; [`Route::reason`] says why.
    Partial,
}

/// The answer to a [`RouteRequest`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// Whether there is a route.
    pub status: Status,
    /// For a partial route, the status that it would have had.
    pub reason: Option<Status>,
    /// The route, with both ends; empty if there is none.
    pub path: Vec<Point>,
    /// What the route costs.
    pub cost: Option<f64>,
    /// Its geometric length.
    pub length: Option<f64>,
    /// The algorithm that ran; never `Auto`.
    pub algorithm: Algorithm,
    /// Whether no grid route is cheaper, to one part in a million.
    pub optimal: bool,
    /// How many cells the search expanded.
    pub expanded: u64,
    /// With `trace`: the expanded cells, in order.
    pub(crate) explored: Option<Vec<Point>>,
    /// With several goals: the one that was reached, or for a partial route the nearest.
    pub(crate) goal_index: Option<usize>,
    /// With `step_costs`: the running cost at each point.
    pub(crate) step_costs: Option<Vec<f64>>,
    /// With `max_steps`: whether some were cut.
    pub(crate) truncated: Option<bool>,
}

impl Route {
    /// An answer with no route, shaped as `request` asks.
    pub(crate) fn none(status: Status, algorithm: Algorithm, request: &RouteRequest) -> Self {
        Self {
            status,
            reason: None,
            path: Vec::new(),
            cost: None,
            length: None,
            algorithm,
            optimal: false,
            expanded: 0,
            explored: request.trace.then(Vec::new),
            goal_index: None,
            step_costs: request.step_costs.then(Vec::new),
            truncated: request.max_steps.map(|_| false),
        }
    }

    /// Fills in the path and its measures from `turns`.
    pub(super) fn write_out(
        &mut self,
        turns: &mut Vec<Point>,
        ground: &Ground,
        request: &RouteRequest,
    ) {
        let any_angle = request.is_any_angle();
        let measure = |turns: &[Point]| {
            if any_angle { measure_segments(turns, ground) } else { runs::measure(turns, ground) }
        };
        let (cost, length) = measure(turns);
        (self.cost, self.length) = (Some(tidy(cost)), Some(tidy(length)));
        if let Some(max_steps) = request.max_steps {
            self.truncated = Some(if any_angle {
                let whole = turns.len();
                turns.truncate(usize::try_from(max_steps).unwrap_or(usize::MAX).saturating_add(1));
                turns.len() < whole
            } else {
                runs::truncate(turns, max_steps)
            });
        }
        if request.output == Output::None && !request.step_costs {
            return;
        }
        self.path = match request.output {
            _ if any_angle => turns.clone(),
            Output::Waypoints => runs::waypoints(turns),
            Output::Cells | Output::None => runs::cells(turns),
        };
        if let Some(step_costs) = &mut self.step_costs {
            let mut so_far = 0.0;
            step_costs.push(so_far);
            step_costs.extend(self.path.windows(2).map(|ends| {
                so_far += measure(ends).0;
                tidy(so_far)
            }));
        }
        if request.output == Output::None {
            self.path = Vec::new();
        }
    }
}

/// The cost and length of a chain of clear segments.
pub(super) fn measure_segments(waypoints: &[Point], ground: &Ground) -> (f64, f64) {
    waypoints.array_windows().fold((0.0, 0.0), |(cost, length), &[from, to]| {
        (cost + ground.segment_cost(from, to).unwrap_or(f64::INFINITY), length + from.distance(to))
    })
}
