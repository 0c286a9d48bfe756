//! What the genes of a set have in common: their terms, and the genes at their centre.
//!
//! O(the members' terms), and O(members × concepts), for a set.

use ndarray::{Array1, ArrayView2};

use crate::sets::Sets;
use crate::{Context, Outcome};

/// Genes whose likeness differs by less than one part in this are tied.
const STEPS_OF_LIKENESS: f32 = 1e4;

pub struct Vocabulary<'a> {
    pub terms: usize,
    /// For each gene, the start and end of its entries in `columns` and `weights`.
    pub spans: &'a [[i64; 2]],
    pub columns: &'a [u32],
    pub weights: &'a [f32],
}

#[derive(Clone, Copy)]
pub struct SharedTerm {
    pub term: u32,
    /// The genes that have it.
    pub holders: u32,
    pub score: f64,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    holders: u32,
    weights: f64,
    squares: f64,
}

impl Vocabulary<'_> {
    /// The terms that two of `genes` have, with the mean product of their weights in a pair.
    /// `sums` has a place for each term, and is left empty.
    fn products(&self, genes: &[u32], sums: &mut [Sums]) -> Vec<SharedTerm> {
        let mut met = Vec::new();
        for &gene in genes {
            let [start, end] = self.spans[gene as usize].map(|entry| entry as usize);
            for (&term, &weight) in self.columns[start..end].iter().zip(&self.weights[start..end]) {
                let (own, weight) = (&mut sums[term as usize], f64::from(weight));
                if own.holders == 0 {
                    met.push(term);
                }
                own.holders += 1;
                own.weights += weight;
                own.squares += weight * weight;
            }
        }
        let pairs = (genes.len() * genes.len().saturating_sub(1)) as f64;
        let shared = |term: u32| {
            let Sums { holders, weights, squares } = std::mem::take(&mut sums[term as usize]);
            let score = (weights * weights - squares) / pairs;
            (holders > 1).then_some(SharedTerm { term, holders, score })
        };
        met.into_iter().filter_map(shared).collect()
    }

    /// For each set, up to `count` terms whose mean product most exceeds that in any two genes.
    pub fn best_terms(
        &self,
        context: &Context,
        sets: &Sets,
        count: usize,
    ) -> Outcome<Vec<Vec<SharedTerm>>> {
        let no_sums = || vec![Sums::default(); self.terms];
        let mut usual = vec![0.0; self.terms];
        for shared in self.products(&Vec::from_iter(0..self.spans.len() as u32), &mut no_sums()) {
            usual[shared.term as usize] = shared.score;
        }
        let mut best = vec![Vec::new(); sets.len()];
        context.share(sets.iter().zip(&mut best), no_sums, |sums, (genes, best)| {
            let mut found = self.products(genes, sums);
            found.iter_mut().for_each(|shared| shared.score -= usual[shared.term as usize]);
            let by_score = |a: &SharedTerm, b: &SharedTerm| {
                b.score.total_cmp(&a.score).then(a.term.cmp(&b.term))
            };
            if count < found.len() {
                found.select_nth_unstable_by(count, by_score);
            }
            best.extend(found.into_iter().take(count));
            best.sort_unstable_by(by_score);
            Ok(())
        })?;
        Ok(best)
    }
}

/// For each set, up to `count` members that are most like the others. Ties keep their order.
pub fn central_genes(
    context: &Context,
    vectors: ArrayView2<f32>,
    sets: &Sets,
    count: usize,
) -> Outcome<Sets> {
    let central = context.map(sets.len(), |set| {
        let (mut genes, mut centre) = (sets.get(set).to_vec(), Array1::zeros(vectors.ncols()));
        genes.iter().for_each(|&gene| centre += &vectors.row(gene as usize));
        genes.sort_by_cached_key(|&gene| {
            -(vectors.row(gene as usize).dot(&centre) * STEPS_OF_LIKENESS).round() as i64
        });
        genes.truncate(count);
        Ok(genes)
    })?;
    Ok(central.into_iter().collect())
}
