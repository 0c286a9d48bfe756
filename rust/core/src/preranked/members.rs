//! A random set as it is drawn.

/// Places as bits, from which they come out in order without a sort.
pub struct Members {
    words: Vec<u64>,
    /// A bit for each word that is not 0.
    summary: Vec<u64>,
    places: Vec<u32>,
}

impl Members {
    pub fn new(genes: usize) -> Self {
        let words = vec![0; genes.div_ceil(64)];
        Self { summary: vec![0; words.len().div_ceil(64)], words, places: Vec::new() }
    }

    /// Whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, place: usize) -> bool {
        let (word, bit) = (&mut self.words[place / 64], 1 << (place % 64));
        self.summary[place / 4096] |= 1 << (place / 64 % 64);
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// The places, ascending. The set is left empty.
    #[inline(always)]
    pub fn take(&mut self) -> &[u32] {
        self.places.clear();
        for (group, summary) in self.summary.iter_mut().enumerate() {
            for index in ones(std::mem::take(summary)).map(|bit| 64 * group as u32 + bit) {
                let mut word = std::mem::take(&mut self.words[index as usize]);
                // Most words hold few places. Writing that many regardless saves a branch on each.
                let count = self.places.len() + word.count_ones() as usize;
                while self.places.len() < count {
                    let next = |_| {
                        let bit = word.trailing_zeros();
                        word &= word.wrapping_sub(1);
                        64 * index + bit
                    };
                    self.places.extend_from_slice(&std::array::from_fn::<_, 8, _>(next));
                }
                self.places.truncate(count);
            }
        }
        &self.places
    }
}

/// Where the bits that are set lie, from the lowest.
#[inline(always)]
fn ones(word: u64) -> impl Iterator<Item = u32> {
    let rest = |word: &u64| Some(word & word.checked_sub(1)?);
    std::iter::successors(Some(word), rest)
        .take(word.count_ones() as usize)
        .map(u64::trailing_zeros)
}
