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
    pub fn take(&mut self) -> &[u32] {
        self.places.clear();
        for (group, summary) in self.summary.iter_mut().enumerate() {
            while *summary != 0 {
                let index = 64 * group + summary.trailing_zeros() as usize;
                let word = &mut self.words[index];
                self.places.push(64 * index as u32 + word.trailing_zeros());
                // Clears the word's lowest bit, and the summary's too if that was its last.
                *word &= *word - 1;
                *summary &= *summary - u64::from(*word == 0);
            }
        }
        &self.places
    }
}
