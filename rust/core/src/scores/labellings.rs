//! Rearrangements of the samples' labels within blocks, sampled or enumerated.

use super::Draw;
use crate::random::Stream;

/// Enumeration moves by this many labellings, so that its first draws are a fair sample of all. It
/// is a prime above the most draws, so every labelling is still reached.
const STRIDE: u64 = 2_654_435_761;

#[derive(Clone)]
pub struct Labellings {
    /// For each block, its samples grouped by kind. Swapping two of a kind changes nothing.
    blocks: Vec<Vec<Vec<u32>>>,
    samples: usize,
    seed: u64,
    enumerated: Option<u64>,
}

impl Labellings {
    /// Enumerates the distinct labellings if they number `permutations` or fewer.
    pub fn new(blocks: &[u32], kinds: &[u32], permutations: u64, seed: u64) -> Self {
        let mut grouped: Vec<Vec<Vec<u32>>> = Vec::new();
        for (sample, (&block, &kind)) in (0..).zip(blocks.iter().zip(kinds)) {
            grouped.resize(grouped.len().max(block as usize + 1), Vec::new());
            let groups = &mut grouped[block as usize];
            match groups.iter_mut().find(|group| kinds[group[0] as usize] == kind) {
                Some(group) => group.push(sample),
                None => groups.push(vec![sample]),
            }
        }
        let distinct =
            grouped.iter().try_fold(1u64, |total, block| total.checked_mul(arrangements(block)?));
        let enumerated = distinct.filter(|&distinct| distinct <= permutations);
        Self { blocks: grouped, samples: kinds.len(), seed, enumerated }
    }

    /// The number of distinct labellings, if draws run through them all.
    pub fn enumerated(&self) -> Option<u64> {
        self.enumerated
    }

    pub(super) fn seed(&self) -> u64 {
        self.seed
    }

    pub(super) fn blocks(&self) -> Vec<Vec<u32>> {
        self.blocks.iter().map(|groups| groups.concat()).collect()
    }

    /// For each sample, the sample whose label it takes.
    pub(crate) fn donors(&self, draw: Draw) -> Vec<u32> {
        let mut donors: Vec<u32> = (0..self.samples as u32).collect();
        let Draw::Null(mut index) = draw else { return donors };
        let mut stream = Stream::new(self.seed, index);
        if let Some(count) = self.enumerated {
            index = index * STRIDE % count;
        }
        for groups in &self.blocks {
            let samples = groups.concat();
            let mut order = samples.clone();
            match self.enumerated.and_then(|_| arrangements(groups)) {
                Some(count) => {
                    unrank(groups, count, index % count, &mut order);
                    index /= count;
                }
                None => stream.shuffle(&mut order),
            }
            samples.iter().zip(order).for_each(|(&sample, donor)| donors[sample as usize] = donor);
        }
        donors
    }
}

/// The multinomial coefficient of the groups' sizes, unless it overflows.
fn arrangements(groups: &[Vec<u32>]) -> Option<u64> {
    let ordinals = groups.iter().flat_map(|group| 1..=group.len() as u128);
    (1u128..).zip(ordinals).try_fold(1u64, |count, (placed, of_kind)| {
        u64::try_from(u128::from(count) * placed / of_kind).ok()
    })
}

/// Writes the arrangement at `index` in the dictionary order of all `count`.
fn unrank(groups: &[Vec<u32>], mut count: u64, mut index: u64, order: &mut [u32]) {
    let mut unplaced: Vec<&[u32]> = groups.iter().map(Vec::as_slice).collect();
    for (slots, donor) in (1..=order.len() as u64).rev().zip(order) {
        for group in &mut unplaced {
            let starting_so = count * group.len() as u64 / slots;
            if index < starting_so {
                (*donor, *group, count) = (group[0], &group[1..], starting_so);
                break;
            }
            index -= starting_so;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn enumeration_visits_each_labelling_once_within_blocks() {
        let (blocks, kinds) = ([0, 1, 0, 1, 0, 1, 0], [0, 0, 1, 1, 1, 2, 0]);
        let labellings = Labellings::new(&blocks, &kinds, 36, 0);
        assert_eq!(labellings.enumerated(), Some(36));
        let mut seen = HashSet::new();
        for index in 0..36 {
            let donors = labellings.donors(Draw::Null(index));
            assert!(donors.iter().zip(blocks).all(|(&d, block)| blocks[d as usize] == block));
            seen.insert(donors.iter().map(|&d| kinds[d as usize]).collect::<Vec<_>>());
        }
        assert_eq!(seen.len(), 36);
        assert!(seen.contains(kinds.as_slice()));
        assert_eq!(Labellings::new(&blocks, &kinds, 35, 0).enumerated(), None);
    }
}
