//! Sets of indices, stored end to end.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sets {
    offsets: Vec<usize>,
    members: Vec<u32>,
}

impl Sets {
    /// `None` unless `offsets` rise from 0 to the number of members.
    pub fn new(offsets: Vec<usize>, members: Vec<u32>) -> Option<Self> {
        let spans_members = offsets.first() == Some(&0) && offsets.last() == Some(&members.len());
        (spans_members && offsets.is_sorted()).then_some(Self { offsets, members })
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    pub fn members(&self) -> &[u32] {
        &self.members
    }

    pub fn span(&self, set: usize) -> Range<usize> {
        self.offsets[set]..self.offsets[set + 1]
    }

    #[inline]
    pub fn get(&self, set: usize) -> &[u32] {
        &self.members[self.span(set)]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.len()).map(|set| self.get(set))
    }

    pub fn largest(&self) -> usize {
        self.iter().map(<[u32]>::len).max().unwrap_or(0)
    }

    pub fn select(&self, chosen: &[u32]) -> Self {
        chosen.iter().map(|&set| self.get(set as usize).iter().copied()).collect()
    }

    pub fn concat<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let (mut offsets, mut members) = (vec![0], Vec::new());
        for part in parts {
            offsets.extend(part.offsets[1..].iter().map(|offset| offset + members.len()));
            members.extend_from_slice(&part.members);
        }
        Self { offsets, members }
    }

    /// The members that are `wanted`. There is no branch on that, as none could be foreseen.
    pub fn retain(&self, wanted: impl Fn(u32) -> bool) -> Self {
        let (mut offsets, mut members) = (vec![0], Vec::new());
        let mut buffer = vec![0; self.largest()];
        for set in self.iter() {
            let mut kept = 0;
            for &member in set {
                buffer[kept] = member;
                kept += usize::from(wanted(member));
            }
            members.extend_from_slice(&buffer[..kept]);
            offsets.push(members.len());
        }
        Self { offsets, members }
    }

    /// Renames each member to `targets[member]`. Negative targets and repeats are dropped.
    pub fn renumber(&self, targets: &[i64]) -> Self {
        // Slot 0 stands for every dropped member, so that the loop needs no branch.
        let slots: Vec<u32> = targets.iter().map(|&target| (target + 1).max(0) as u32).collect();
        let mut last_set = vec![u32::MAX; slots.iter().max().map_or(1, |&slot| slot as usize + 1)];
        let (mut offsets, mut members) = (vec![0], vec![0; self.members.len()]);
        let mut kept = 0;
        for (set, old) in (0..).zip(self.iter()) {
            last_set[0] = set;
            for &member in old {
                let slot = slots[member as usize];
                members[kept] = slot.wrapping_sub(1);
                kept += usize::from(std::mem::replace(&mut last_set[slot as usize], set) != set);
            }
            offsets.push(kept);
        }
        members.truncate(kept);
        Self { offsets, members }
    }

    /// For each index below `genes`, the sets that hold it, in ascending order.
    pub fn transpose(&self, genes: usize) -> Self {
        let mut offsets = vec![0; genes + 1];
        self.members.iter().for_each(|&gene| offsets[gene as usize + 1] += 1);
        (0..genes).for_each(|gene| offsets[gene + 1] += offsets[gene]);
        let mut next = offsets.clone();
        let mut members = vec![0; self.members.len()];
        for (set, held) in (0..).zip(self.iter()) {
            for &gene in held {
                members[next[gene as usize]] = set;
                next[gene as usize] += 1;
            }
        }
        Self { offsets, members }
    }

    /// The same sets with their members in ascending order.
    pub fn sorted(&self, genes: usize) -> Self {
        self.transpose(genes).transpose(self.len())
    }
}

impl<I: IntoIterator<Item = u32>> FromIterator<I> for Sets {
    fn from_iter<T: IntoIterator<Item = I>>(sets: T) -> Self {
        let (mut offsets, mut members) = (vec![0], Vec::new());
        for set in sets {
            members.extend(set);
            offsets.push(members.len());
        }
        Self { offsets, members }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renumbering_drops_strangers_and_repeats() {
        let sets = Sets::from_iter([vec![0, 1, 2, 3], vec![1], vec![3, 2]]);
        let expected = Sets::from_iter([vec![5, 0], vec![], vec![0, 5]]);
        assert_eq!(sets.renumber(&[5, -1, 5, 0]), expected);
    }

    #[test]
    fn offsets_must_span_the_members() {
        assert!(Sets::new(vec![0, 3], vec![1, 2]).is_none());
        assert!(Sets::new(vec![0, 2, 1, 2], vec![1, 2]).is_none());
    }
}
