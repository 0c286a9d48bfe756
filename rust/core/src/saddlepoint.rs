//! The tail of a set's sum of gene scores among random sets, without drawing any.
//!
//! Genes are cut into bands, and a random set has as many genes from each band as the set has. The
//! cumulant function of its sum is then the sum of its members' bands' own, each tabulated once.
//! The tail follows from the tilt that makes the observed sum typical (Barndorff-Nielsen 1986).
//! It follows the scores' skew and outliers, as a normal tail would not.
//!
//! O(genes log genes) for the tables, and O(members) for a set.

use crate::sets::Sets;
use crate::{Context, Outcome};

/// Tilts are tabulated at these logarithms, for scores with a variance of 1.
const LOWEST_TILT: f64 = -4.0;
const TILT_STEP: f64 = 0.0625;
const TILTS: usize = 177;
const BISECTIONS: usize = 13;
/// Scores are tabulated in groups of this share of their distance from the nearer end.
const GROUP_SHARE: usize = 6;
/// Within this many standard deviations above its mean, a sum is taken to be normal.
const NEAR_THE_MEAN: f64 = 0.3;
/// With this curvature the tail is Chernoff's bound, which is exact at the largest possible sum.
const LEAST_CURVATURE: f64 = 0.4;

pub struct Genes<'a> {
    /// What each gene adds to a set that is tested for rising, and to one tested for falling.
    pub scores: [&'a [f64]; 2],
    pub bands: &'a [u8],
    /// For each band, the share of its scores' standard deviation that is noise.
    pub noise: &'a [f64],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sum {
    /// The normal score with the same upper tail.
    pub z: f64,
    /// The share of the sum's variance that is noise, were the genes independent.
    pub noise_share: f64,
}

/// A band's scores under one tilt.
#[derive(Clone, Copy, Default)]
struct Tilted {
    /// Over the tilt.
    mean: f64,
    variance: f64,
    /// The divergence from the scores as they are, over the tilt's square.
    surprise: f64,
}

/// The scores of one band, for one direction.
struct Band {
    genes: f64,
    mean: f64,
    variance: f64,
    by_tilt: Vec<Tilted>,
}

impl Band {
    /// The tables are of the scores less their mean, over `unit`.
    fn new(mut scores: Vec<f64>, unit: f64) -> Self {
        scores.sort_unstable_by(f64::total_cmp);
        let genes = scores.len().max(1) as f64;
        let mean = scores.iter().sum::<f64>() / genes;
        scores.iter_mut().for_each(|score| *score = (*score - mean) / unit);
        let variance = scores.iter().map(|score| score * score).sum::<f64>() / genes;
        let groups = grouped(&scores);
        let tilts = (0..TILTS).map(|step| libm::exp(LOWEST_TILT + step as f64 * TILT_STEP));
        Self { genes, mean, variance, by_tilt: tilts.map(|tilt| tilted(&groups, tilt)).collect() }
    }

    fn at(&self, log_tilt: f64) -> Tilted {
        let place = ((log_tilt - LOWEST_TILT) / TILT_STEP).clamp(0.0, (TILTS - 1) as f64);
        let step = (place as usize).min(TILTS - 2);
        let (low, high, part) = (self.by_tilt[step], self.by_tilt[step + 1], place - step as f64);
        let between = |low: f64, high: f64| low + (high - low) * part;
        Tilted {
            mean: between(low.mean, high.mean),
            variance: between(low.variance, high.variance),
            surprise: between(low.surprise, high.surprise),
        }
    }
}

/// Ascending scores as (mean, share) pairs. The extremes, which make the tails, stay apart.
fn grouped(scores: &[f64]) -> Vec<(f64, f64)> {
    let (mut groups, mut start) = (Vec::new(), 0);
    while start < scores.len() {
        let size = (start.min(scores.len() - start) / GROUP_SHARE).max(1);
        let sum: f64 = scores[start..start + size].iter().sum();
        groups.push((sum / size as f64, size as f64 / scores.len() as f64));
        start += size;
    }
    groups
}

fn tilted(groups: &[(f64, f64)], tilt: f64) -> Tilted {
    let Some(&(highest, _)) = groups.last() else { return Tilted::default() };
    let (mut total, mut first, mut second) = (0.0, 0.0, 0.0);
    for &(score, share) in groups {
        let gap = score - highest;
        let weight = share * libm::exp(tilt * gap);
        total += weight;
        first += weight * gap;
        second += weight * gap * gap;
    }
    let gap = first / total;
    Tilted {
        mean: (highest + gap) / tilt,
        variance: (second / total - gap * gap).max(0.0),
        surprise: (tilt * gap - libm::log(total)) / (tilt * tilt),
    }
}

/// Members of one band, direction and weight.
struct Term<'a> {
    band: &'a Band,
    weight: f64,
    log_weight: f64,
    count: f64,
}

/// `sum` is positive, and no weight is over 1.
fn normal_score(terms: &[Term], sum: f64) -> f64 {
    let summed = |log_tilt: f64, part: fn(Tilted) -> f64| -> f64 {
        let of = |term: &Term| part(term.band.at(log_tilt + term.log_weight));
        terms.iter().map(|term| term.count * term.weight * term.weight * of(term)).sum()
    };
    let (mut low, mut high) = (2.0 * LOWEST_TILT, LOWEST_TILT + (TILTS - 1) as f64 * TILT_STEP);
    for _ in 0..BISECTIONS {
        let middle = 0.5 * (low + high);
        let falls_short = libm::exp(middle) * summed(middle, |tilted| tilted.mean) < sum;
        if falls_short { low = middle } else { high = middle }
    }
    let tilt = libm::exp(low);
    // The tilt falls a little short, or far short of a sum that no random set reaches.
    let shortfall = sum - tilt * summed(low, |tilted| tilted.mean);
    let surprise = tilt * tilt * summed(low, |tilted| tilted.surprise);
    let root = (2.0 * (surprise + (tilt * shortfall).min(0.01 * surprise))).max(1e-12).sqrt();
    let curvature = tilt * summed(low, |tilted| tilted.variance).sqrt();
    let correction = libm::log(curvature.max(LEAST_CURVATURE.min(root)) / root) / root;
    root + correction.clamp(-0.5 * root, 1.0)
}

struct Tables<'a> {
    genes: &'a Genes<'a>,
    /// By direction, then by band.
    bands: [Vec<Band>; 2],
    unit: f64,
}

impl<'a> Tables<'a> {
    fn new(context: &Context, genes: &'a Genes) -> Outcome<Self> {
        let (count, all) = (genes.noise.len(), genes.scores[0]);
        let mean = all.iter().sum::<f64>() / all.len() as f64;
        let squares: f64 = all.iter().map(|score| (score - mean).powi(2)).sum();
        let unit = (squares / all.len() as f64).sqrt().max(f64::MIN_POSITIVE);
        let mut rising = context.map(2 * count, |place| {
            let scores = genes.scores[place / count].iter().zip(genes.bands);
            let own = scores.filter(|&(_, &band)| usize::from(band) == place % count);
            Ok(Band::new(own.map(|(&score, _)| score).collect(), unit))
        })?;
        let falling = rising.split_off(count);
        Ok(Self { genes, bands: [rising, falling], unit })
    }

    fn sum(&self, members: &[u32], weights: Option<&[f64]>, falls: bool) -> Sum {
        let largest =
            weights.map_or(1.0, |all| all.iter().fold(f64::MIN_POSITIVE, |a, b| b.abs().max(a)));
        let (mut sum, mut terms) = (0.0, Vec::new());
        let mut weight_in = vec![0.0; self.genes.noise.len()];
        let (mut length, mut squares, mut noise) = (0.0, 0.0, 0.0);
        for (member, &gene) in members.iter().enumerate() {
            let signed = weights.map_or(1.0, |weights| weights[member] / largest);
            let (way, weight) = (usize::from(falls != (signed < 0.0)), signed.abs());
            let place = usize::from(self.genes.bands[gene as usize]);
            let band = &self.bands[way][place];
            sum += weight * (self.genes.scores[way][gene as usize] - band.mean) / self.unit;
            weight_in[place] += signed;
            length += weight;
            squares += weight * weight;
            noise += weight * band.variance.sqrt() * self.genes.noise[place];
            if weights.is_some() && weight > 0.0 {
                terms.push(Term { band, weight, log_weight: libm::log(weight), count: 1.0 });
            }
        }
        let by_band = || self.bands[usize::from(falls)].iter().zip(&weight_in);
        if weights.is_none() {
            let held = by_band().filter(|&(_, &count)| count > 0.0);
            terms.extend(held.map(|(band, &count)| Term {
                band,
                weight: 1.0,
                log_weight: 0.0,
                count,
            }));
        }
        let variance: f64 =
            terms.iter().map(|term| term.count * term.weight.powi(2) * term.band.variance).sum();
        // No gene is drawn twice, which narrows the sums of a set that fills much of a band.
        let shared: f64 = by_band().map(|(band, own)| own * own * band.variance / band.genes).sum();
        if variance - shared <= 1e-9 * variance {
            return Sum { z: 0.0, noise_share: 1.0 };
        }
        let standard = sum / (variance - shared).sqrt();
        let is_near = standard < NEAR_THE_MEAN;
        Sum {
            z: if is_near { standard } else { normal_score(&terms, standard * variance.sqrt()) },
            noise_share: (noise / length).powi(2) * squares / variance,
        }
    }
}

/// `falls` says in which direction each set is tested. A member with a negative weight is taken
/// in the other.
pub fn sums(
    context: &Context,
    genes: &Genes,
    sets: &Sets,
    weights: Option<&[f64]>,
    falls: &[bool],
) -> Outcome<Vec<Sum>> {
    let tables = Tables::new(context, genes)?;
    context.map(sets.len(), |set| {
        Ok(tables.sum(sets.get(set), weights.map(|weights| &weights[sets.span(set)]), falls[set]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::special::log_normal_tail;

    fn z_of(scores: &[f64], bands: &[u8], members: Vec<u32>, weights: Option<&[f64]>) -> f64 {
        let negated: Vec<f64> = scores.iter().map(|score| -score).collect();
        let genes = Genes { scores: [scores, &negated], bands, noise: &[1.0, 1.0] };
        let sets = Sets::from_iter([members]);
        sums(&Context::new(Level::new()), &genes, &sets, weights, &[false]).unwrap()[0].z
    }

    /// The quantiles of the exponential distribution, whose sums have gamma distributions.
    fn skewed(count: u32) -> Vec<f64> {
        (0..count).map(|gene| -libm::log((f64::from(gene) + 0.5) / f64::from(count))).collect()
    }

    #[test]
    fn the_tail_of_skewed_scores_is_the_gamma_distributions() {
        let scores = skewed(100_000);
        for first in [20_000, 8_000, 3_000] {
            let sum: f64 = scores[first..first + 10].iter().sum();
            let terms = (0..10).map(|k| sum.powi(k) / libm::tgamma(f64::from(k) + 1.0));
            let exact = libm::log(terms.sum()) - sum;
            let members = (first as u32..).take(10).collect();
            let found = log_normal_tail(z_of(&scores, &vec![0; 100_000], members, None));
            assert!((found - exact).abs() < 0.02 * exact.abs(), "{found} is not {exact}");
        }
    }

    #[test]
    fn a_set_is_compared_with_genes_of_its_own_bands() {
        let scores = skewed(2000);
        let bands: Vec<u8> = (0..2000).map(|gene| u8::from(gene >= 1000)).collect();
        let upper_half: Vec<u32> = (10..1000).step_by(20).collect();
        assert!(z_of(&scores, &[0; 2000], upper_half.clone(), None) > 4.0);
        assert!(z_of(&scores, &bands, upper_half, None).abs() < 0.3);
        assert_eq!(z_of(&scores, &bands, (0..1000).collect(), None), 0.0);
    }

    #[test]
    fn equal_weights_are_no_weights() {
        let (scores, members) = (skewed(500), vec![3, 40, 41, 90, 200]);
        let plain = z_of(&scores, &[0; 500], members.clone(), None);
        assert!((z_of(&scores, &[0; 500], members, Some(&[7.0; 5])) - plain).abs() < 1e-9);
    }
}
