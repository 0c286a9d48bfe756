//! Which pairs of genes are similar, as one bit a pair.

/// A symmetric matrix of bits with an empty diagonal. Each row fills whole words.
pub struct Links {
    bits: Vec<u64>,
    genes: usize,
    words: usize,
}

impl Links {
    /// The links among `genes`, renumbered by their place in it, from the `bits` of `all` genes.
    pub fn among(bits: &[u64], all: usize, genes: &[u32]) -> Self {
        let (all_words, words) = (all.div_ceil(64), genes.len().div_ceil(64));
        let (mut places, mut kept) = (vec![0; all], vec![0u64; all_words]);
        for (place, &gene) in genes.iter().enumerate() {
            places[gene as usize] = place;
            kept[gene as usize / 64] |= 1 << (gene % 64);
        }
        let mut links = Self { bits: vec![0; genes.len() * words], genes: genes.len(), words };
        for (row, &gene) in links.bits.chunks_mut(words.max(1)).zip(genes) {
            for (word, (linked, kept)) in
                bits[gene as usize * all_words..].iter().zip(&kept).enumerate()
            {
                let mut left = linked & kept;
                while left != 0 {
                    let place = places[word * 64 + left.trailing_zeros() as usize];
                    row[place / 64] |= 1 << (place % 64);
                    left &= left - 1;
                }
            }
        }
        links
    }

    pub fn genes(&self) -> usize {
        self.genes
    }

    pub(super) fn within(&self, genes: &[u32]) -> Self {
        Self::among(&self.bits, self.genes, genes)
    }

    #[inline(always)]
    pub(super) fn row(&self, gene: u32) -> &[u64] {
        &self.bits[gene as usize * self.words..][..self.words]
    }
}

#[inline(always)]
pub(super) fn bit(row: &[u64], gene: u32) -> u64 {
    row[gene as usize / 64] >> (gene % 64) & 1
}

/// A group of distinct genes that counts its linked pairs as it grows.
pub(super) struct Group<'a> {
    links: &'a Links,
    mask: Vec<u64>,
    members: Vec<u32>,
    pub linked: u64,
}

impl<'a> Group<'a> {
    pub fn new(links: &'a Links) -> Self {
        Self { links, mask: vec![0; links.words], members: Vec::new(), linked: 0 }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn clear(&mut self) {
        self.members.drain(..).for_each(|gene| self.mask[gene as usize / 64] = 0);
        self.linked = 0;
    }

    /// O(the fewer of the members and the words of a row).
    #[inline(always)]
    pub fn add(&mut self, gene: u32) {
        let row = self.links.row(gene);
        if 2 * self.members.len() < row.len() {
            for &member in &self.members {
                self.linked += bit(row, member);
            }
        } else {
            let mut linked = 0;
            for (links, members) in row.iter().zip(&self.mask) {
                linked += u64::from((links & members).count_ones());
            }
            self.linked += linked;
        }
        self.mask[gene as usize / 64] |= 1 << (gene % 64);
        self.members.push(gene);
    }
}
