//! Tails that all sets share: sampled at the nodes of a grid of sizes and heights, and interpolated.
//!
//! The grid follows from the ranking alone, and a node is sampled only if some set needs it.
//! What is interpolated is the tail's normal score, in coordinates in which that is nearly a plane,
//! through the three by three nearest nodes.

use super::tail::Tail;
use crate::running_sum::Ranking;

/// The sizes of the nodes are `FIRST_SIZE` times the powers of `SIZE_RATIO`.
const FIRST_SIZE: f64 = 15.1;
const SIZE_RATIO: f64 = 2.4;
/// Tails of sets that are smaller, or a larger share of the genes, come in steps or bend sharply.
const SMALLEST_SET: usize = 10;
const GENES_PER_MEMBER: usize = 4;
/// So do those of heights that leave room for fewer other genes than this above a set.
const LEAST_ROOM: f64 = 30.0;
const HIGHEST_SET: f64 = 0.93;
const HIGHEST_NODE: f64 = 0.985;
/// The nodes' excesses are `STEP` apart near 0, and further apart past `EVEN_UP_TO`.
const STEP: f64 = 0.9;
const EVEN_UP_TO: f64 = 5.0;
/// A set is sampled on its own if its error from the grid would be more nats than this.
const MOST_ERROR: f64 = 0.25;
/// The error of the parabolas, as a share of how far they lie from straight lines.
const ERROR_PER_BEND: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node {
    level: i32,
    rung: i32,
}

/// The nodes around a set, each with its weight in the parabolas and in the straight lines.
pub struct Stencil([(Node, f64, f64); 9]);

pub struct Grid {
    genes: usize,
    /// The stretched height that ever larger random sets tend to.
    baseline: f64,
}

/// Spreads out the heights near 1, as Fisher's transformation does those of a correlation.
fn stretched(height: f64) -> f64 {
    (-libm::log1p(-height * height)).sqrt()
}

fn size_at(rung: i32) -> usize {
    (FIRST_SIZE * SIZE_RATIO.powi(rung)) as usize
}

/// For three `nodes`, their weights at `x` in the parabola, and in the line between its neighbours.
fn weights(nodes: [f64; 3], x: f64) -> [(f64, f64); 3] {
    let towards = |own: usize, other: usize| (x - nodes[other]) / (nodes[own] - nodes[other]);
    let outer = if x < nodes[1] { 0 } else { 2 };
    [0, 1, 2].map(|own| {
        let line = match own {
            1 => towards(1, outer),
            _ => f64::from(own == outer) * towards(own, 1),
        };
        (towards(own, (own + 1) % 3) * towards(own, (own + 2) % 3), line)
    })
}

impl Grid {
    pub fn new(ranking: &Ranking) -> Self {
        let (weights, genes) = (ranking.weights(), ranking.len());
        let total: f64 = weights.iter().sum();
        let (mut sum, mut peak) = (0.0, 0.0f64);
        for weight in weights {
            sum += weight / total - 1.0 / genes as f64;
            peak = peak.max(sum);
        }
        // A few giants would raise it towards 1, though most sets have none of them.
        Self { genes, baseline: stretched(peak.min(0.5)) }
    }

    fn has_room(&self, height: f64) -> bool {
        (1.0 - height) * self.genes as f64 >= LEAST_ROOM
    }

    /// A node's size and height, if it is one at which tails are smooth.
    pub fn place_of(&self, node: Node) -> Option<(usize, f64)> {
        let size = size_at(node.rung);
        let excess = EVEN_UP_TO * libm::sinh(f64::from(node.level) * STEP / EVEN_UP_TO);
        let stretched = self.baseline + excess / (size as f64).sqrt();
        let height = (-libm::expm1(-stretched * stretched)).sqrt();
        let is_smooth = stretched > 0.0
            && height <= HIGHEST_NODE
            && self.has_room(height)
            && size * GENES_PER_MEMBER <= self.genes;
        is_smooth.then_some((size, height))
    }

    pub fn stencil(&self, size: usize, height: f64) -> Option<Stencil> {
        if size < SMALLEST_SET || height > HIGHEST_SET || !self.has_room(height) {
            return None;
        }
        let top = (2..).find(|&rung| size_at(rung) >= size)?;
        let rungs = [top - 2, top - 1, top];
        let log_size = |size: usize| libm::log(size as f64);
        let by_rung = weights(rungs.map(|rung| log_size(size_at(rung))), log_size(size));
        let excess = (stretched(height) - self.baseline) * (size as f64).sqrt();
        let level = libm::asinh(excess / EVEN_UP_TO) * EVEN_UP_TO / STEP;
        let middle = (level.round() as i32).max(1);
        let levels = [middle - 1, middle, middle + 1];
        let by_level = weights(levels.map(f64::from), level);
        let stencil = Stencil(std::array::from_fn(|place| {
            let (rung, level) = (place / 3, place % 3);
            let ((across, across_line), (up, up_line)) = (by_rung[rung], by_level[level]);
            (Node { rung: rungs[rung], level: levels[level] }, across * up, across_line * up_line)
        }));
        let is_inside = level > -0.5 && stencil.nodes().all(|node| self.place_of(node).is_some());
        is_inside.then_some(stencil)
    }
}

impl Stencil {
    pub fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        self.0.map(|(node, ..)| node).into_iter()
    }

    /// `None` if a node has no tail, or the error would be too large.
    pub fn interpolate(&self, tail_at: impl Fn(Node) -> Option<Tail>) -> Option<Tail> {
        let (mut curved, mut straight, mut variance) = (0.0, 0.0, 0.0);
        for (node, in_curve, in_line) in self.0 {
            let tail = tail_at(node)?;
            let score = (1.0 - 2.0 * tail.log_p.min(0.0)).sqrt();
            curved += in_curve * score;
            straight += in_line * score;
            variance += (in_curve * tail.error / score).powi(2);
        }
        let bend = (curved * curved - straight * straight).abs() / 2.0;
        let error = (variance * curved * curved + (ERROR_PER_BEND * bend).powi(2)).sqrt();
        (error < MOST_ERROR).then_some(Tail { log_p: (1.0 - curved * curved) / 2.0, error })
    }
}
