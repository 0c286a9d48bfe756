//! From texts to log-entropy weights of terms in genes. Each text is cut into terms once, however
//! many genes it is about. Four bytes a word, and eight for each term of each gene.

use std::collections::HashMap;

use crate::sets::Sets;
use crate::{Context, Outcome};

const STOP_WORD: u32 = u32::MAX;

pub struct Corpus {
    ids: HashMap<Box<str>, u32>,
    terms: u32,
    texts: Vec<Box<[u32]>>,
}

/// A sparse matrix with a row for each gene and a column for each term.
pub struct Weights {
    pub offsets: Vec<usize>,
    pub columns: Vec<u32>,
    pub values: Vec<f32>,
    /// In alphabetical order, so that the order of the texts has no effect.
    pub terms: Vec<String>,
}

/// Words of two or more characters that begin with a letter. Digits and inner hyphens may follow.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '-')
        .map(|word| word.trim_matches('-'))
        .filter(|word| word.starts_with(char::is_alphabetic) && word.chars().nth(1).is_some())
}

impl Corpus {
    pub fn new<'a>(stop_words: impl IntoIterator<Item = &'a str>) -> Self {
        let ids = stop_words.into_iter().map(|word| (word.into(), STOP_WORD)).collect();
        Self { ids, terms: 0, texts: Vec::new() }
    }

    /// Adds a text and returns its index.
    pub fn add(&mut self, text: &str) -> usize {
        let id_of = |word: &str| {
            self.ids.get(word).copied().unwrap_or_else(|| {
                self.ids.insert(word.into(), self.terms);
                self.terms += 1;
                self.terms - 1
            })
        };
        let ids = words(&text.to_lowercase()).map(id_of).filter(|&id| id != STOP_WORD).collect();
        self.texts.push(ids);
        self.texts.len() - 1
    }

    /// The weights of the terms that occur in two genes or more. `papers` holds each gene's texts.
    pub fn weigh(self, context: &Context, papers: &Sets) -> Outcome<Weights> {
        let mut counts: Vec<Vec<[u32; 2]>> = vec![Vec::new(); papers.len()];
        let tasks = counts.iter_mut().zip((0..papers.len()).map(|gene| papers.get(gene)));
        let buffers = || (vec![0; self.terms as usize], Vec::new());
        context.share(tasks, buffers, |(seen, distinct), (counts, papers)| {
            for &term in papers.iter().flat_map(|&text| &self.texts[text as usize]) {
                if seen[term as usize] == 0 {
                    distinct.push(term);
                }
                seen[term as usize] += 1;
            }
            let with_count = |term: u32| [term, std::mem::take(&mut seen[term as usize])];
            *counts = distinct.drain(..).map(with_count).collect();
            Ok(())
        })?;
        drop(self.texts);

        let logs: Vec<f64> = (0..1024).map(|count| libm::log(f64::from(count))).collect();
        let log = |n: u32| logs.get(n as usize).copied().unwrap_or_else(|| libm::log(n.into()));
        // For each term: the genes that have it, its occurrences, and Σ count × ln count.
        let mut totals = vec![(0u32, 0.0, 0.0); self.terms as usize];
        for gene in &counts {
            context.check()?;
            for &[term, count] in gene {
                let (genes, total, entropy) = &mut totals[term as usize];
                *genes += 1;
                *total += f64::from(count);
                *entropy += f64::from(count) * log(count);
            }
        }
        let shared = |&(_, id): &(Box<str>, u32)| id != STOP_WORD && totals[id as usize].0 >= 2;
        let mut terms: Vec<_> = self.ids.into_iter().filter(shared).collect();
        terms.sort_unstable();
        let mut kept = vec![None; totals.len()];
        let mut entries = 0;
        for (column, &(_, id)) in (0u32..).zip(&terms) {
            let (genes, total, entropy) = totals[id as usize];
            let spread = (libm::log(total) - entropy / total) / libm::log(papers.len() as f64);
            kept[id as usize] = Some((column, (1.0 - spread).max(0.0)));
            entries += genes as usize;
        }

        let mut weights = Weights {
            offsets: vec![0],
            columns: Vec::with_capacity(entries),
            values: Vec::with_capacity(entries),
            terms: terms.into_iter().map(|(term, _)| term.into()).collect(),
        };
        for gene in counts {
            context.check()?;
            for [term, count] in gene {
                if let Some((column, global)) = kept[term as usize] {
                    weights.columns.push(column);
                    weights.values.push((log(count + 1) * global) as f32);
                }
            }
            weights.offsets.push(weights.columns.len());
        }
        Ok(weights)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_begin_with_a_letter() {
        let found: Vec<_> = super::words("p53, a 5-ht (il-2)- -β-cell 3d").collect();
        assert_eq!(found, ["p53", "il-2", "β-cell"]);
    }
}
