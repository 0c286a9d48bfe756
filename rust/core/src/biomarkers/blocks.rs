//! Folds and shuffles that respect blocks. A sample in no block is a block of its own.

use crate::random::Stream;
use crate::scores::{Draw, Labellings};

pub(super) struct Fold {
    pub train: Vec<u32>,
    pub test: Vec<u32>,
}

/// For each block, how many of `samples` it has in the second class and in the first.
fn class_counts(blocks: &[u32], labels: &[bool], samples: &[u32]) -> Vec<[u32; 2]> {
    let mut counts = vec![[0; 2]; blocks.len()];
    for &sample in samples {
        counts[blocks[sample as usize] as usize][usize::from(labels[sample as usize])] += 1;
    }
    counts
}

/// Deals whole blocks round the folds, a class at a time.
pub(super) fn split(
    blocks: &[u32],
    labels: &[bool],
    samples: &[u32],
    folds: usize,
    mut stream: Stream,
) -> Vec<Fold> {
    let counts = class_counts(blocks, labels, samples);
    let mut order: Vec<usize> = (0..blocks.len()).filter(|&b| counts[b] != [0, 0]).collect();
    stream.shuffle(&mut order);
    // Mixed blocks go in the middle, so that the blocks with either class are dealt in a run.
    let leading = usize::from(labels[samples[0] as usize]);
    order.sort_by_key(|&block| (counts[block][leading] > 0, counts[block][1 - leading] == 0));
    let folds = folds.min(order.len());
    let mut fold_of = vec![0; blocks.len()];
    order.iter().enumerate().for_each(|(place, &block)| fold_of[block] = place % folds);
    let fold = |fold: usize| {
        let (test, train) =
            samples.iter().partition(|&&sample| fold_of[blocks[sample as usize] as usize] == fold);
        Fold { train, test }
    };
    (0..folds).map(fold).collect()
}

/// Labels move within the blocks that hold both classes, and between the other blocks as wholes.
pub struct Shuffles {
    labellings: Labellings,
    /// A unit is what takes one label: a block of one class, or a sample of a mixed block.
    unit_of: Vec<usize>,
    kinds: Vec<u32>,
    permutations: u64,
    /// Whether swapping the classes' names is one of the shuffles.
    has_mirror: bool,
}

impl Shuffles {
    pub fn new(blocks: &[u32], labels: &[bool], permutations: u64, seed: u64) -> Self {
        let everyone: Vec<u32> = (0..labels.len() as u32).collect();
        let counts = class_counts(blocks, labels, &everyone);
        let (mut groups, mut kinds, mut unit_of) = (Vec::new(), Vec::new(), Vec::new());
        let (mut whole, mut excess) = (vec![None; blocks.len()], vec![0; blocks.len() + 1]);
        for (&block, &label) in blocks.iter().zip(labels) {
            let mut add_unit = |group: u32| {
                excess[group as usize] += if label { 1 } else { -1 };
                groups.push(group);
                kinds.push(u32::from(label));
                kinds.len() - 1
            };
            unit_of.push(if counts[block as usize].contains(&0) {
                *whole[block as usize].get_or_insert_with(|| add_unit(0))
            } else {
                add_unit(block + 1)
            });
        }
        let labellings = Labellings::new(&groups, &kinds, permutations, seed);
        let has_mirror = excess.iter().all(|&excess| excess == 0);
        Self { labellings, unit_of, kinds, permutations, has_mirror }
    }

    pub fn are_enumerated(&self) -> bool {
        self.labellings.enumerated().is_some()
    }

    pub(super) fn draws(&self) -> u64 {
        self.labellings.enumerated().unwrap_or(self.permutations)
    }

    pub(super) fn labels(&self, draw: u64) -> Vec<bool> {
        let donors = self.labellings.donors(Draw::Null(draw));
        self.unit_of.iter().map(|&unit| self.kinds[donors[unit] as usize] == 1).collect()
    }

    /// The p-value of a perfect result. Its mirror image always does as well.
    pub fn least_p_value(&self) -> f64 {
        match self.labellings.enumerated() {
            Some(count) => (1.0 + f64::from(self.has_mirror)) / count as f64,
            None => 1.0 / (self.permutations + 1) as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn shuffles_move_pure_blocks_whole_and_mixed_ones_within() {
        let blocks = [0, 0, 1, 2, 2, 2, 3, 3];
        let labels = [true, true, false, false, false, false, true, false];
        let shuffles = Shuffles::new(&blocks, &labels, 100, 0);
        let seen: HashSet<_> = (0..shuffles.draws()).map(|draw| shuffles.labels(draw)).collect();
        assert_eq!(seen.len(), 3 * 2);
        assert!(seen.iter().all(|l| l[0] == l[1] && l[3] == l[4] && l[4] == l[5] && l[6] != l[7]));
    }
}
