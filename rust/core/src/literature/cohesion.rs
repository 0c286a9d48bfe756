//! Linked pairs within sets, within samples of them, and within random sets.

use fearless_simd::dispatch;

use super::links::{Group, Links, bit};
use crate::context::merge_counts;
use crate::random::Stream;
use crate::sets::Sets;
use crate::{Context, Outcome};

pub fn linked_pairs(context: &Context, links: &Links, sets: &Sets) -> Outcome<Vec<u64>> {
    context.map(sets.len(), |set| {
        let mut group = Group::new(links);
        dispatch!(context.level, _ => for &gene in sets.get(set) {
            group.add(gene);
        });
        Ok(group.linked)
    })
}

/// What a sample of `size` is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Genes,
    Pairs,
}

fn sampled_mean(
    links: &Links,
    genes: &[u32],
    (size, unit): (usize, Unit),
    samples: u64,
    seed: u64,
) -> f64 {
    // Keyed by what is drawn and not by the set's place, so that the order of sets has no effect.
    let mut stream = Stream::within(seed, size as u64, genes.iter().map(|&g| u64::from(g)).sum());
    // A small set's own links fit the cache, and a row of them takes a few words.
    let own = (genes.len() < 2048).then(|| links.within(genes));
    let mut pool =
        own.as_ref().map_or_else(|| genes.to_vec(), |_| (0..genes.len() as u32).collect());
    let links = own.as_ref().unwrap_or(links);
    let mut group = Group::new(links);
    let mut linked = 0;
    for _ in 0..samples {
        if unit == Unit::Genes {
            group.clear();
            stream.choose(&mut pool, size).iter().for_each(|&gene| group.add(gene));
            linked += group.linked;
        } else {
            for _ in 0..size {
                let pair = stream.choose(&mut pool, 2);
                linked += bit(links.row(pair[0]), pair[1]);
            }
        }
    }
    linked as f64 / samples as f64
}

/// For each set, the mean number of linked pairs in `samples` samples of its size in `sizes`.
pub fn sampled_means(
    context: &Context,
    links: &Links,
    (sets, sizes): (&Sets, &[u32]),
    unit: Unit,
    samples: u64,
    seed: u64,
) -> Outcome<Vec<f64>> {
    let sets = sets.sorted(links.genes());
    context.map(sets.len(), |set| {
        Ok(sampled_mean(links, sets.get(set), (sizes[set] as usize, unit), samples, seed))
    })
}

/// For each set, how many of `draws` random sets have at least its `linked` pairs.
///
/// A random set has as many genes of each stratum as the real one. One draw serves all sets, as
/// each takes the first genes of the same shuffled strata.
pub fn random_sets_as_linked(
    context: &Context,
    links: &Links,
    (sets, linked): (&Sets, &[u64]),
    strata: &[u32],
    draws: u64,
    seed: u64,
) -> Outcome<Vec<u64>> {
    let count = strata.iter().max().map_or(0, |&last| last as usize + 1);
    let pools = strata.iter().map(|&stratum| [stratum]).collect::<Sets>().transpose(count);
    let mut wants = vec![vec![0; sets.len()]; count];
    for (set, members) in sets.iter().enumerate() {
        members.iter().for_each(|&gene| wants[strata[gene as usize] as usize][set] += 1);
    }
    let most: Vec<usize> =
        wants.iter().map(|want| want.iter().copied().max().unwrap_or(0)).collect();
    let hits = context.share(
        0..draws,
        || vec![0; sets.len()],
        |hits, draw| {
            let mut stream = Stream::new(seed, draw);
            let pick =
                |(pool, &most): (&[u32], _)| stream.choose(&mut pool.to_vec(), most).to_vec();
            let picked: Sets = pools.iter().zip(&most).map(pick).collect();
            let random = match count {
                1 => dispatch!(context.level, _ => of_prefixes(links, picked.members(), &wants[0])),
                _ => of_mixed_prefixes(links, &picked, &wants),
            };
            for ((hits, random), linked) in hits.iter_mut().zip(random).zip(linked) {
                *hits += u64::from(random >= *linked);
            }
            context.advance(1);
            Ok(())
        },
    )?;
    Ok(merge_counts(hits))
}

/// The linked pairs among the first `sizes[set]` genes.
#[inline(always)]
fn of_prefixes(links: &Links, genes: &[u32], sizes: &[usize]) -> Vec<u64> {
    let mut group = Group::new(links);
    let mut by_size = vec![0];
    for &gene in genes {
        group.add(gene);
        by_size.push(group.linked);
    }
    sizes.iter().map(|&size| by_size[size]).collect()
}

/// The linked pairs among the first `wants[stratum][set]` genes of each stratum. O(picked²).
fn of_mixed_prefixes(links: &Links, picked: &Sets, wants: &[Vec<usize>]) -> Vec<u64> {
    let columns = picked.members();
    let mut twice = vec![0; wants[0].len()];
    let mut cumulative = vec![0; columns.len() + 1];
    for (rows, want) in picked.iter().zip(wants) {
        let by_want = want.iter().map(|&want| [want as u32]).collect::<Sets>();
        let by_want = by_want.transpose(rows.len() + 1);
        cumulative.fill(0);
        for (&gene, sets) in rows.iter().zip(by_want.iter().skip(1)) {
            let (row, mut so_far) = (links.row(gene), 0);
            for (total, &other) in cumulative[1..].iter_mut().zip(columns) {
                so_far += bit(row, other);
                *total += so_far;
            }
            for &set in sets {
                for (&start, want) in picked.offsets().iter().zip(wants) {
                    twice[set as usize] +=
                        cumulative[start + want[set as usize]] - cumulative[start];
                }
            }
        }
    }
    twice.into_iter().map(|ordered_pairs: u64| ordered_pairs / 2).collect()
}
