//! Which sets share genes, and groups of sets that do.
//!
//! A set's shared genes with all later sets are counted through the sets that hold each of its
//! genes. O(the sum over genes of their sets squared), and no pair is ever intersected.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::dispatch;
use kodama::{Method, linkage};

use crate::sets::Sets;
use crate::{Context, Outcome};

/// Most stretches of this many later sets hold no pair that is alike, which one vector pass shows.
const STRETCH: usize = 64;

/// For each set after `set`, the genes that it shares with it.
fn shared_with_later(sets: &Sets, holders: &Sets, set: usize) -> Vec<u32> {
    let mut shared = vec![0; sets.len() - set - 1];
    for &gene in sets.get(set) {
        let later = holders.get(gene as usize).iter().rev();
        for &other in later.take_while(|&&other| other as usize > set) {
            shared[other as usize - set - 1] += 1;
        }
    }
    shared
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    pub first: u32,
    pub second: u32,
    pub shared: u32,
}

/// The pairs that share a gene and reach `min_jaccard`, or `None` if there are more than `most`.
pub fn similar_pairs(
    context: &Context,
    sets: &Sets,
    genes: usize,
    min_jaccard: f64,
    most: usize,
) -> Outcome<Option<Vec<Pair>>> {
    let (holders, found) = (sets.transpose(genes), AtomicUsize::new(0));
    let rows = context.map(sets.len(), |set| {
        let (size, mut pairs) = (sets.get(set).len(), Vec::new());
        if found.load(Relaxed) > most {
            return Ok(pairs);
        }
        let shared = shared_with_later(sets, &holders, set);
        // The union is never smaller than this set.
        let least = ((min_jaccard * size as f64) as u32).max(1);
        dispatch!(context.level, _ => for (stretch, counts) in shared.chunks(STRETCH).enumerate() {
            if counts.iter().fold(0, |most, &count| count.max(most)) < least {
                continue;
            }
            for (other, &shared) in (set + 1 + stretch * STRETCH..).zip(counts) {
                let union = size + sets.get(other).len() - shared as usize;
                if shared >= least && f64::from(shared) / union as f64 >= min_jaccard {
                    pairs.push(Pair { first: set as u32, second: other as u32, shared });
                }
            }
        });
        found.fetch_add(pairs.len(), Relaxed);
        Ok(pairs)
    })?;
    Ok((found.into_inner() <= most).then(|| rows.concat()))
}

/// For each set, the first set of its cluster. Only the sets of one of `batches` can share one.
///
/// Two sets are as alike as their shared genes over the geometric mean of their sizes. Clusters
/// join, the most alike first, while the mean of that over their pairs reaches `min_similarity`.
/// O(the square of a batch) in time and memory.
pub fn clusters(
    context: &Context,
    sets: &Sets,
    genes: usize,
    batches: &Sets,
    min_similarity: f32,
) -> Outcome<Vec<u32>> {
    let found = context.map(batches.len(), |batch| {
        Ok(first_of_cluster(&sets.select(batches.get(batch)), genes, min_similarity))
    })?;
    let mut firsts: Vec<u32> = (0..sets.len() as u32).collect();
    for (batch, found) in batches.iter().zip(found) {
        batch.iter().zip(found).for_each(|(&set, first)| firsts[set as usize] = batch[first]);
    }
    Ok(firsts)
}

fn first_of_cluster(sets: &Sets, genes: usize, min_similarity: f32) -> Vec<usize> {
    let (count, holders) = (sets.len(), sets.transpose(genes));
    let scales: Vec<f32> = sets.iter().map(|set| 1.0 / (set.len().max(1) as f32).sqrt()).collect();
    let mut distances = Vec::with_capacity(count * count / 2);
    for set in 0..count {
        let later = shared_with_later(sets, &holders, set).into_iter().zip(&scales[set + 1..]);
        distances.extend(later.map(|(shared, scale)| 1.0 - shared as f32 * scale * scales[set]));
    }
    // The sets come first, and then each join, as the tree numbers its clusters.
    let (mut first, mut earlier): (Vec<usize>, Vec<usize>) =
        ((0..count).collect(), (0..count).collect());
    let tree = linkage(&mut distances, count, Method::Average);
    for step in tree.steps().iter().take_while(|step| step.dissimilarity <= 1.0 - min_similarity) {
        let (a, b) = (first[step.cluster1], first[step.cluster2]);
        earlier[a.max(b)] = a.min(b);
        first.push(a.min(b));
    }
    (0..count).for_each(|set| earlier[set] = earlier[earlier[set]]);
    earlier
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;

    fn sets() -> Sets {
        Sets::from_iter([vec![0, 1, 2], vec![7, 8], vec![1, 2, 3], vec![8, 7], vec![2, 1, 0]])
    }

    #[test]
    fn pairs_reach_the_index_unless_they_are_too_many() {
        let pairs =
            |most| similar_pairs(&Context::new(Level::new()), &sets(), 9, 0.6, most).unwrap();
        let expected =
            [Pair { first: 0, second: 4, shared: 3 }, Pair { first: 1, second: 3, shared: 2 }];
        assert_eq!(pairs(2).unwrap(), expected);
        assert_eq!(pairs(1), None);
    }

    #[test]
    fn clusters_stay_within_their_batches() {
        let batches = Sets::from_iter([vec![0, 1, 2, 4], vec![3]]);
        let found = clusters(&Context::new(Level::new()), &sets(), 9, &batches, 0.5).unwrap();
        assert_eq!(found, [0, 1, 0, 3, 0]);
    }
}
