//! Lists against sets: Fisher's test, and the same with allowance for abundance and correlation.
//!
//! # The idea
//!
//! A gene is listed if its score passes a threshold. The scores of a set's m genes are normal, and
//! share one factor with correlation r. So k or more are listed if that factor, plus the kth largest
//! of their own parts, passes the threshold. The kth largest is nearly normal, and Fisher's p-value
//! says how many of its standard deviations the threshold lies above it. The factor has a t
//! distribution, as r is an estimate, and the sum's degrees of freedom are Satterthwaite's (1946).
//! As r goes to 0, the p-value becomes Fisher's.
//!
//! Genes of like mean have a like chance of being listed. A set's threshold follows from the mean
//! chance of its own genes.
//!
//! O(members) a list.

use crate::fisher::Table;
use crate::ranks::descending;
use crate::sets::Sets;
use crate::special::{log_normal_density, log_normal_tail, normal_score, normal_score_of_t};
use crate::{Context, Outcome};

const MOST_CORRELATION: f64 = 0.99;
/// Beyond this, a t distribution is normal to the last bit that matters.
const MOST_DF: f64 = 1e15;

pub struct Noise<'a> {
    /// By set: the mean correlation of the noise on its genes, and its degrees of freedom.
    pub correlations: &'a [f64],
    pub df: &'a [f64],
    /// By list: the variance of the scores that it was picked by, of which 1 is noise.
    pub spreads: &'a [f64],
    /// By list: each gene's band of like means, or nothing if the means are not known.
    pub bands: Vec<&'a [u8]>,
}

/// The sets against each list, a list after another and the smallest p-value first.
pub struct Overlaps {
    pub sets: Vec<u32>,
    pub log_p: Vec<f64>,
    /// Fisher's.
    pub log_independent: Vec<f64>,
    /// The genes in both, in the set's order.
    pub shared: Sets,
}

/// An overlap as the kth largest of the members' scores, were they independent.
#[derive(Clone, Copy)]
struct Overlap {
    log_p: f64,
    threshold: f64,
    mean: f64,
    variance: f64,
}

impl Overlap {
    fn new(table: Table) -> Self {
        let log_p = table.log_right_tail();
        if log_p == 0.0 {
            return Self { log_p, threshold: 0.0, mean: 0.0, variance: 0.0 };
        }
        let [k, m, drawn, total] =
            [table.overlap, table.marked, table.drawn, table.total].map(f64::from);
        let (z, threshold) = (normal_score(log_p), normal_score(libm::log(drawn / total)));
        let share = (k - 1.0 / 3.0) / (m + 1.0 / 3.0);
        let median = normal_score(libm::log(share));
        let of_share = share * (1.0 - share) / (m + 1.0) * (1.0 - m / total);
        let near_median = of_share * libm::exp(-2.0 * log_normal_density(median));
        // The kth largest is skewed, so far from its median its spread is taken from the tail.
        let variance = ((threshold - median).powi(2) + near_median) / (z * z + 1.0);
        Self { log_p, threshold, mean: threshold - z * variance.sqrt(), variance }
    }

    fn log_p_given(self, correlation: f64, df: f64) -> f64 {
        if self.log_p == 0.0 || correlation <= 0.0 {
            return self.log_p;
        }
        let shared = correlation.min(MOST_CORRELATION);
        let variance = shared + (1.0 - shared) * self.variance;
        let t = (self.threshold - self.mean * (1.0 - shared).sqrt()) / variance.sqrt();
        log_normal_tail(normal_score_of_t(t, (df * (variance / shared).powi(2)).min(MOST_DF)))
    }
}

/// Each gene's chance of being listed: the listed share of its band.
fn chances(listed: &[bool], bands: &[u8]) -> Vec<f64> {
    let mut counts = [(0.0, 0.0); 256];
    for (&band, &is_listed) in bands.iter().zip(listed) {
        counts[usize::from(band)].0 += f64::from(u8::from(is_listed));
        counts[usize::from(band)].1 += 1.0;
    }
    bands.iter().map(|&band| counts[usize::from(band)]).map(|(hits, all)| hits / all).collect()
}

/// The table with as many genes drawn as would give each one the mean chance of the `members`.
fn at_own_chance(table: Table, members: &[u32], chances: &[f64]) -> Table {
    let expected: f64 = members.iter().map(|&gene| chances[gene as usize]).sum();
    let drawn = (expected / f64::from(table.marked) * f64::from(table.total)).round() as u32;
    Table { drawn: drawn.clamp(table.overlap, table.total - table.marked + table.overlap), ..table }
}

/// Tests for more overlap than chance would give, or for `fewer`.
pub fn test(
    context: &Context,
    lists: &Sets,
    sets: &Sets,
    genes: usize,
    fewer: bool,
    noise: Option<&Noise>,
) -> Outcome<Overlaps> {
    let overlap_in = |table: Table| Overlap::new(if fewer { table.unpicked() } else { table });
    let by_list = context.map(lists.len(), |list| {
        let mut listed = vec![false; genes];
        lists.get(list).iter().for_each(|&gene| listed[gene as usize] = true);
        let shared = sets.retain(|gene| listed[gene as usize]);
        let chances = noise.map_or(Vec::new(), |noise| chances(&listed, noise.bands[list]));
        // Sets of one size share a handful of overlaps.
        let mut known: Vec<Vec<Option<Overlap>>> = vec![Vec::new(); sets.largest() + 1];
        let tails = |set: usize| {
            let (members, hits) = (sets.get(set), shared.get(set).len());
            let [overlap, marked, drawn, total] =
                [hits, members.len(), lists.get(list).len(), genes].map(|n| n as u32);
            let (table, known) =
                (Table { overlap, marked, drawn, total }, &mut known[members.len()]);
            known.resize(known.len().max(hits + 1), None);
            let plain = *known[hits].get_or_insert_with(|| overlap_in(table));
            let Some(noise) = noise else { return (-plain.log_p, plain.log_p) };
            let own = match chances.is_empty() {
                true => plain,
                false => overlap_in(at_own_chance(table, members, &chances)),
            };
            let spread = noise.spreads[list];
            (-own.log_p_given(noise.correlations[set] / spread, noise.df[set]), plain.log_p)
        };
        let (strengths, independent): (Vec<f64>, Vec<f64>) = (0..sets.len()).map(tails).unzip();
        let order = descending(&strengths);
        context.advance(1);
        Ok(Overlaps {
            log_p: order.iter().map(|&set| -strengths[set as usize]).collect(),
            log_independent: order.iter().map(|&set| independent[set as usize]).collect(),
            shared: shared.select(&order),
            sets: order,
        })
    })?;
    Ok(Overlaps {
        sets: by_list.iter().flat_map(|list| &list.sets).copied().collect(),
        log_p: by_list.iter().flat_map(|list| &list.log_p).copied().collect(),
        log_independent: by_list.iter().flat_map(|list| &list.log_independent).copied().collect(),
        shared: Sets::concat(by_list.iter().map(|list| &list.shared)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: Table = Table { overlap: 12, marked: 80, drawn: 300, total: 15_000 };

    #[test]
    fn without_correlation_the_tail_is_fishers() {
        let found = Overlap::new(TABLE).log_p_given(1e-12, 12.0);
        assert!((found - TABLE.log_right_tail()).abs() < 1e-6);
    }

    #[test]
    fn more_correlation_or_less_certainty_widens_a_small_tail() {
        let log_p = |correlation, df| Overlap::new(TABLE).log_p_given(correlation, df);
        assert!(log_p(0.01, 12.0) < log_p(0.05, 12.0) && log_p(0.05, 12.0) < log_p(0.05, 4.0));
    }

    #[test]
    fn abundant_genes_are_expected_in_a_list_of_abundant_genes() {
        let bands: Vec<u8> = (0..1000).map(|gene| u8::from(gene < 100)).collect();
        let listed: Vec<bool> = (0..1000).map(|gene| gene < 50).collect();
        let table = Table { overlap: 10, marked: 20, drawn: 50, total: 1000 };
        let members: Vec<u32> = (40..60).collect();
        assert_eq!(at_own_chance(table, &members, &chances(&listed, &bands)).drawn, 500);
    }
}
