//! Pictures of a route on its map.

mod picture;
mod terminal;

pub(super) use picture::png;
pub(super) use terminal::text;

use crate::core::{Agent, Error, Map, Point, Route};

/// What is drawn in a cell. A later one hides an earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    None,
    Explored,
    Route,
    Goal,
    Start,
}

pub(super) struct Scene<'a> {
    map: &'a Map,
    route: &'a Route,
    ends: [Point; 2],
    /// Row by row, for an agent one cell large; infinite where blocked.
    costs: Vec<f32>,
    marks: Vec<Mark>,
}

impl<'a> Scene<'a> {
    pub(super) fn new(
        map: &'a Map,
        profile: Option<String>,
        start: Point,
        goal: Point,
        route: &'a Route,
    ) -> Result<Self, Error> {
        let mut agent = Agent { profile, ..Agent::default() };
        agent.overrides.size = Some(1);
        let view = map.view(&agent)?;
        let grid = view.grid();
        let cost =
            |point| if grid.is_free(point) { grid.cost(point) as f32 } else { f32::INFINITY };
        let costs: Vec<f32> = grid.bounds().points().map(cost).collect();

        let mut marks = vec![Mark::None; costs.len()];
        let mut mark =
            |point: Point, mark| marks[point.y as usize * map.width() + point.x as usize] = mark;
        route.explored.iter().flatten().for_each(|&point| mark(point, Mark::Explored));
        for ends in route.path.windows(2) {
            line([ends[0].x, ends[0].y], [ends[1].x, ends[1].y])
                .for_each(|[x, y]| mark(Point::new(x, y), Mark::Route));
        }
        mark(goal, Mark::Goal);
        mark(start, Mark::Start);
        Ok(Self { map, route, ends: [start, goal], costs, marks })
    }
}

/// The points of a straight line, with both ends.
fn line(from: [i32; 2], to: [i32; 2]) -> impl Iterator<Item = [i32; 2]> {
    let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).max(1);
    (0..=steps).map(move |step| {
        let share = f64::from(step) / f64::from(steps);
        [0, 1].map(|axis| from[axis] + (f64::from(to[axis] - from[axis]) * share).round() as i32)
    })
}
