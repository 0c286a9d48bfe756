//! Sets that hold other sets, as the terms of GO and Reactome do.
//!
//! Such a set starts from the sorted members of the largest one inside it, and merges in the rest.

use crate::sets::Sets;

/// A merge costs more than it saves for a smaller set, or from less than this share of a set.
const SMALLEST_BUILT: usize = 24;
const LEAST_SHARE: f64 = 0.35;
/// A set keeps its sorted members while those that are built on it are walked.
pub const DEEPEST: usize = 12;
/// The search for a set's base gives up after this many looks for each of its members.
const LOOKS_PER_MEMBER: usize = 16;

/// For each set, an earlier one that lies wholly within it and is worth building on.
///
/// The sets must be in order of size, and none empty. O(members).
pub fn bases(sets: &Sets, genes: usize) -> Vec<Option<usize>> {
    let mut set_counts = vec![0u32; genes];
    sets.members().iter().for_each(|&gene| set_counts[gene as usize] += 1);
    let rarest = |set: &[u32]| set.iter().copied().min_by_key(|&gene| set_counts[gene as usize]);
    // A set can only lie within those that hold its rarest gene.
    let by_rarest = sets.iter().map(rarest).collect::<Sets>().transpose(genes);
    let (mut bases, mut depths) = (vec![None; sets.len()], vec![0; sets.len()]);
    let mut holder = vec![usize::MAX; genes];
    for (set, members) in sets.iter().enumerate().filter(|(_, set)| set.len() >= SMALLEST_BUILT) {
        members.iter().for_each(|&gene| holder[gene as usize] = set);
        let mut least = (LEAST_SHARE * members.len() as f64) as usize;
        let mut looks = 0;
        for &other in members.iter().flat_map(|&gene| by_rarest.get(gene as usize)) {
            let (other, inner) = (other as usize, sets.get(other as usize));
            if other < set && inner.len() > least && depths[other] < DEEPEST {
                let held = inner.iter().take_while(|&&gene| holder[gene as usize] == set).count();
                if held == inner.len() {
                    (bases[set], depths[set], least) = (Some(other), depths[other] + 1, held);
                }
                looks += held;
            }
            looks += 1;
            if looks > LOOKS_PER_MEMBER * members.len() {
                break;
            }
        }
    }
    bases
}

/// An order in which each set comes after its base, with only that base's other users between.
pub fn depth_first(bases: &[Option<usize>]) -> Vec<usize> {
    let as_member = |base: &Option<usize>| [base.unwrap_or(bases.len()) as u32];
    let users = bases.iter().map(as_member).collect::<Sets>().transpose(bases.len() + 1);
    let (mut order, mut waiting) = (Vec::new(), vec![bases.len()]);
    while let Some(set) = waiting.pop() {
        order.push(set);
        waiting.extend(users.get(set).iter().rev().map(|&user| user as usize));
    }
    order.split_off(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_builds_on_the_largest_within_it() {
        let sets = Sets::from_iter([0..5, 40..60, 10..35, 0..30, 5..45, 0..50]);
        let bases = bases(&sets, 60);
        assert_eq!(bases, [None, None, None, None, Some(2), Some(4)]);
        assert_eq!(depth_first(&bases), [0, 1, 2, 4, 5, 3]);
    }
}
