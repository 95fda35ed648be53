//! Chooses hubs greedily, by how many sampled shortest routes each would cover
//! (Delling, Goldberg, Pajor and Werneck, 2014).

use std::collections::BinaryHeap;

use super::field::Corner;
use super::graph::Graph;
use super::labeller::{Branch, Labeller};
use super::sample::Sample;
use crate::core::index::{Meter, Refusal};

/// A sample holds this many routes for each corner. Twice as many make labels only 3% shorter.
const ROUTES_PER_CORNER: usize = 8;

const MIN_TREES: usize = 16;

/// A sample is spent when no more than this share of it is uncovered.
const SPENT_PERCENT: usize = 40;

/// While the sampled trees are this large on average, most of the build is still to come.
const EARLY_TREE_SIZE: usize = 1024;

/// Makes every corner a hub, and returns their trees. Each round samples the routes that are not
/// covered yet, and adds hubs until most of the sample is.
pub(super) fn label_all(graph: &Graph, meter: &Meter) -> Result<Vec<Vec<Branch>>, Refusal> {
    let mut labeller = Labeller::new(graph);
    let mut waiting: Vec<Corner> = (0..graph.corner_count() as Corner).collect();
    while !waiting.is_empty() {
        let (work_before, bytes_before) = (meter.remaining_work(), labeller.bytes());
        let round = waiting.len() as u64;
        waiting.sort_by_cached_key(|&corner| scramble(round << 32 | u64::from(corner)));
        let (mut sample, tree_count) = draw(&mut labeller, &waiting, graph.corner_count(), meter)?;
        let tree_size = sample.uncovered() / tree_count;
        let is_last = tree_count == waiting.len();
        add_hubs(&mut labeller, &waiting, &mut sample, is_last, meter)?;
        waiting.retain(|&corner| !labeller.is_hub(corner));

        // Rounds do about equal work, halve the trees, and add fewer entries only slowly. These
        // forecasts stay on the low side of that, to refuse only what is sure not to fit.
        if tree_size >= EARLY_TREE_SIZE {
            meter.fits(labeller.bytes() + 3 * (labeller.bytes() - bytes_before))?;
            let work = work_before - meter.remaining_work();
            super::expect_work(meter, work * u64::from(tree_size.ilog2() / 2))?;
        }
    }
    Ok(labeller.finish())
}

/// Grows trees from the first `roots` until the sample is full, and says how many that took.
fn draw(
    labeller: &mut Labeller,
    roots: &[Corner],
    corner_count: usize,
    meter: &Meter,
) -> Result<(Sample, usize), Refusal> {
    let (mut sample, mut tree_count) = (Sample::default(), 0);
    for &root in roots {
        if tree_count >= MIN_TREES && sample.uncovered() >= ROUTES_PER_CORNER * corner_count {
            break;
        }
        sample.add(labeller.grow(root));
        tree_count += 1;
        meter.charge(labeller.take_work())?;
        meter.fits(labeller.bytes() + sample.bytes())?;
    }
    sample.group_by_corner(corner_count);
    Ok((sample, tree_count))
}

/// Adds the best of `waiting` until the sample is spent; in the last round, all of them.
fn add_hubs(
    labeller: &mut Labeller,
    waiting: &[Corner],
    sample: &mut Sample,
    is_last: bool,
    meter: &Meter,
) -> Result<(), Refusal> {
    let spent = sample.uncovered() * SPENT_PERCENT / 100;
    let mut candidates: BinaryHeap<_> =
        waiting.iter().map(|&corner| sample.score(corner)).zip(0..).collect();
    while let Some((old_score, index)) = candidates.pop() {
        // Scores mostly fall, so only the one on top needs to be up to date.
        let score = sample.score(waiting[index]);
        if score < old_score {
            candidates.push((score, index));
            continue;
        }
        labeller.add_hub(waiting[index]);
        sample.cover(waiting[index]);
        meter.charge(labeller.take_work())?;
        meter.fits(labeller.bytes() + sample.bytes())?;
        if !is_last && (sample.uncovered() <= spent || score == 0) {
            break;
        }
    }
    Ok(())
}

/// A fixed stand-in for a random order, so that a grid always gets the same index.
fn scramble(seed: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = seed.wrapping_mul(GOLDEN_RATIO);
    (mixed ^ mixed >> 32).wrapping_mul(GOLDEN_RATIO)
}
