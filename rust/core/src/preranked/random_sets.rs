//! Random sets as places, which all rankings of as many genes can share.
//!
//! A draw is one sequence of genes, whose first G make its set of size G.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::members::Members;
use crate::random::Stream;

pub const DRAWS_AT_ONCE: usize = 64;
/// Past this many members, which take 32 MB, draws are made afresh for each ranking.
const MOST_KEPT: usize = 1 << 22;

/// A gene of a draw.
#[derive(Clone, Copy)]
pub struct Drawn {
    pub place: u32,
    /// How many were drawn before it.
    pub turn: u32,
}

pub struct RandomSets {
    pub genes: usize,
    /// That of the largest set.
    pub size: usize,
    pub count: u64,
    pub seed: u64,
    kept: Vec<OnceLock<Vec<Drawn>>>,
}

impl RandomSets {
    /// `size` must be from 1 to `genes`. Nothing is drawn until it is needed.
    pub fn new(genes: usize, size: usize, count: u64, seed: u64) -> Self {
        let kept = vec![OnceLock::new(); MOST_KEPT / (size * DRAWS_AT_ONCE)];
        Self { genes, size, count, seed, kept }
    }

    pub(super) fn batches(&self) -> usize {
        self.count.div_ceil(DRAWS_AT_ONCE as u64) as usize
    }

    /// Its draws end to end, each in the order of the ranking.
    pub(super) fn batch(&self, number: usize) -> Cow<'_, [Drawn]> {
        match self.kept.get(number) {
            Some(kept) => Cow::Borrowed(kept.get_or_init(|| self.draw_batch(number))),
            None => Cow::Owned(self.draw_batch(number)),
        }
    }

    fn draw_batch(&self, number: usize) -> Vec<Drawn> {
        let (mut chosen, mut turn_of) = (Members::new(self.genes), vec![0; self.genes]);
        let mut batch = Vec::with_capacity(DRAWS_AT_ONCE * self.size);
        for draw in ((number * DRAWS_AT_ONCE) as u64..self.count).take(DRAWS_AT_ONCE) {
            let (mut stream, mut turn) = (Stream::new(self.seed, draw), 0);
            while turn < self.size as u32 {
                let place = stream.below(self.genes);
                if chosen.insert(place) {
                    turn_of[place] = turn;
                    turn += 1;
                }
            }
            let places = chosen.take().iter();
            batch.extend(places.map(|&place| Drawn { place, turn: turn_of[place as usize] }));
        }
        batch
    }
}
