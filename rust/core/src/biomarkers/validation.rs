//! Cross-validated nearest centroids on the top genes of a ranking.
//!
//! A squared Euclidean distance is a sum over genes. So each gene gives each held-out sample a
//! margin, and the classifier on any genes is the sign of the sum of their margins.

use fearless_simd::{dispatch, f32x8, prelude::*};

use super::adjustment::Adjustment;
use super::blocks::{self, Fold, Shuffles};
use super::genes::{Genes, Profiles, standardise};
use super::srvs::{self, Problem};
use crate::random::Stream;
use crate::ranks::descending;
use crate::{Context, Outcome};

const INNER_FOLDS: usize = 5;

/// How the genes are ranked on the samples that may be learnt from.
pub enum Ranker {
    /// SRVS on the `screen` genes that differ most between the classes.
    Srvs {
        settings: srvs::Settings,
        screen: usize,
    },
    /// The size of the t statistic.
    T,
    Fixed(Vec<u32>),
}

pub struct Validation<'a> {
    pub genes: &'a Genes,
    pub settings: &'a Settings,
}

pub struct Settings {
    pub ranker: Ranker,
    /// At most the number of genes ranked.
    pub most_genes: usize,
    pub folds: usize,
    pub seed: u64,
    /// Each sample's block, numbered from 0 without gaps.
    pub blocks: Vec<u32>,
    /// Columns with a value for each sample.
    pub covariates: Vec<Vec<f64>>,
    /// Whether a fold uses all the ranked genes, and does not choose how many.
    pub whole_panel: bool,
}

/// The samples rightly classed, in the second class and in the first.
pub type Correct = [u32; 2];

pub struct Trial {
    /// With the top 1, 2, … genes.
    pub curve: Vec<Correct>,
    /// With the number of genes chosen inside each fold.
    pub nested: Correct,
    /// Each sample's held-out score: 1 at the first class's centroid, and -1 at the second's.
    pub scores: Vec<f64>,
    /// The genes that each fold chose.
    pub panels: Vec<Vec<u32>>,
}

/// Balanced accuracy, times twice the product of the classes' sizes: a whole number.
fn merit(correct: Correct, labels: &[bool], samples: &[u32]) -> u64 {
    let first = samples.iter().filter(|&&sample| labels[sample as usize]).count() as u64;
    u64::from(correct[0]) * first + u64::from(correct[1]) * (samples.len() as u64 - first)
}

/// Shuffles of whole blocks change the classes' sizes, so their merits have no common scale.
fn balanced_accuracy(correct: Correct, labels: &[bool]) -> f64 {
    let first = labels.iter().filter(|&&label| label).count();
    let share = |right: u32, size: usize| f64::from(right) / size as f64;
    (share(correct[0], labels.len() - first) + share(correct[1], first)) / 2.0
}

impl Validation<'_> {
    fn everyone(&self) -> Vec<u32> {
        (0..self.genes.samples() as u32).collect()
    }

    /// The folds of one repeat, which the seed fixes.
    fn split(&self, labels: &[bool], samples: &[u32], folds: usize, repeat: u32) -> Vec<Fold> {
        let index = u64::from(repeat) << 32 | samples.len() as u64;
        let stream = Stream::within(self.settings.seed, 1, index);
        blocks::split(&self.settings.blocks, labels, samples, folds, stream)
    }

    fn adjustment<'a>(&self, train: &'a [u32]) -> Option<Adjustment<'a>> {
        let covariates = &self.settings.covariates;
        (!covariates.is_empty()).then(|| Adjustment::new(covariates, self.genes.samples(), train))
    }

    /// Does `work` on the genes less what the covariates explain in `train`.
    fn adjusted<T>(&self, train: &[u32], work: impl FnOnce(&Validation) -> T) -> T {
        let Some(adjustment) = self.adjustment(train) else { return work(self) };
        let genes = self.genes.map(|profile| adjustment.residuals(profile));
        work(&Validation { genes: &genes, settings: self.settings })
    }

    /// The top genes, learnt from every sample.
    pub fn final_ranking(&self, context: &Context, labels: &[bool]) -> Outcome<Vec<u32>> {
        let everyone = self.everyone();
        self.adjusted(&everyone, |adjusted| adjusted.rank(context, labels, &everyone))
    }

    /// The top genes, learnt from `samples` alone.
    fn rank(&self, context: &Context, labels: &[bool], samples: &[u32]) -> Outcome<Vec<u32>> {
        context.check()?;
        let mut response: Vec<f64> = samples.iter().map(|&s| labels[s as usize].into()).collect();
        standardise(&mut response);
        let top = |count| dispatch!(context.level, simd => self.most_correlated(simd, samples, &response, count));
        let (settings, screened) = match &self.settings.ranker {
            Ranker::Fixed(order) => return Ok(order[..self.settings.most_genes].to_vec()),
            Ranker::T => return Ok(top(self.settings.most_genes)),
            Ranker::Srvs { settings, screen } => (settings, top(*screen)),
        };
        let (mut profiles, mut values) = (Profiles::new(samples.len()), Vec::new());
        for &gene in &screened {
            let profile = self.genes.profile(gene);
            values.clear();
            values.extend(samples.iter().map(|&sample| f64::from(profile[sample as usize])));
            standardise(&mut values);
            profiles.push(values.iter().copied());
        }
        profiles.push(response.iter().copied());
        let problem = Problem::of_few(context, &profiles, screened.len());
        let sizes: Vec<f64> =
            problem.select(context, settings, 1)?.weights().into_iter().map(f64::abs).collect();
        let order = descending(&sizes).into_iter().take(self.settings.most_genes);
        Ok(order.map(|place| screened[place as usize]).collect())
    }

    /// The `count` genes most correlated with a centred response, which is the order of |t|.
    #[inline(always)]
    fn most_correlated<S: Simd>(
        &self,
        simd: S,
        samples: &[u32],
        response: &[f64],
        count: usize,
    ) -> Vec<u32> {
        let mut masks = vec![[[0.0; 8]; 2]; self.genes.samples().div_ceil(8)];
        for (&sample, &value) in samples.iter().zip(response) {
            let [inside, outcome] = &mut masks[sample as usize / 8];
            (inside[sample as usize % 8], outcome[sample as usize % 8]) = (1.0, value as f32);
        }
        let mut keys = Vec::with_capacity(self.genes.len());
        for gene in 0..self.genes.len() as u32 {
            let (whole, rest) = self.genes.profile(gene).as_chunks::<8>();
            let last: [f32; 8] = std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0.0));
            let mut sums = [f32x8::splat(simd, 0.0); 3];
            for (index, [inside, outcome]) in masks.iter().enumerate() {
                let values = f32x8::load_array_ref(simd, whole.get(index).unwrap_or(&last));
                let kept = values * f32x8::load_array_ref(simd, inside);
                sums[0] += kept;
                sums[1] += kept * kept;
                sums[2] += values * f32x8::load_array_ref(simd, outcome);
            }
            let [sum, squares, product] = sums.map(|lanes| lanes.iter().sum::<f32>());
            let spread = squares - sum * sum / samples.len() as f32;
            let fit = if spread > squares * 1e-5 { product * product / spread } else { 0.0 };
            keys.push(u64::from(!fit.to_bits()) << 32 | u64::from(gene));
        }
        let count = count.min(keys.len());
        keys.select_nth_unstable(count - 1);
        keys.truncate(count);
        keys.sort_unstable();
        keys.into_iter().map(|key| key as u32).collect()
    }

    /// Adds how much nearer each held-out sample is to the first class's centroid, on one gene
    /// scaled by its standard deviation in training. Returns the margin of that centroid itself.
    fn add_margins(profile: &[f32], labels: &[bool], fold: &Fold, margins: &mut [f64]) -> f64 {
        let origin = f64::from(profile[fold.train[0] as usize]);
        let value = |sample: u32| f64::from(profile[sample as usize]) - origin;
        let (mut first_sum, mut first_count, mut sum, mut squares) = (0.0, 0.0, 0.0, 0.0);
        for &sample in &fold.train {
            let (value, first) = (value(sample), f64::from(labels[sample as usize]));
            (first_sum, first_count) = (first_sum + value * first, first_count + first);
            (sum, squares) = (sum + value, squares + value * value);
        }
        let count = fold.train.len() as f64;
        let (first, second) = (first_sum / first_count, (sum - first_sum) / (count - first_count));
        let variance = (squares - sum * sum / count) / count;
        if variance <= 0.0 {
            return 0.0;
        }
        let slope = (first - second) / variance;
        for &sample in &fold.test {
            margins[sample as usize] += slope * (value(sample) - (first + second) / 2.0);
        }
        slope * (first - second) / 2.0
    }

    /// The samples of one fold that the top 1, 2, … of `ranked` class rightly.
    fn curve(&self, ranked: &[u32], labels: &[bool], fold: &Fold) -> Vec<Correct> {
        let mut margins = vec![0.0; labels.len()];
        let with_next = |&gene| {
            Self::add_margins(self.genes.profile(gene), labels, fold, &mut margins);
            count_correct(labels, &fold.test, &margins)
        };
        ranked.iter().map(with_next).collect()
    }

    /// The number of genes, less one, that is best on `samples`. The fewest of equals.
    fn best_of(curve: &[Correct], labels: &[bool], samples: &[u32]) -> usize {
        (0..curve.len()).rev().max_by_key(|&i| merit(curve[i], labels, samples)).unwrap_or(0)
    }

    /// How many genes to use, by a cross-validation inside `train`.
    fn panel_size(
        &self,
        context: &Context,
        labels: &[bool],
        train: &[u32],
        repeat: u32,
    ) -> Outcome<usize> {
        if self.settings.whole_panel {
            return Ok(self.settings.most_genes);
        }
        let folds = self.split(labels, train, INNER_FOLDS, repeat);
        let curve =
            |fold: &Fold| Ok(self.curve(&self.rank(context, labels, &fold.train)?, labels, fold));
        let curves = folds.iter().map(curve).collect::<Outcome<_>>()?;
        Ok(Self::best_of(&add_curves(curves), labels, train) + 1)
    }

    /// The whole procedure in one fold. Samples that it does not hold out score 0.
    fn learn_and_test(
        &self,
        context: &Context,
        labels: &[bool],
        fold: &Fold,
        repeat: u32,
    ) -> Outcome<Trial> {
        let best = self.panel_size(context, labels, &fold.train, repeat)? - 1;
        let mut panel = self.rank(context, labels, &fold.train)?;
        let curve = self.curve(&panel, labels, fold);
        panel.truncate(best + 1);
        let mut scores = vec![0.0; labels.len()];
        let add = |&gene| Self::add_margins(self.genes.profile(gene), labels, fold, &mut scores);
        let reach: f64 = panel.iter().map(add).sum();
        // Folds choose panels of different sizes, and their scores must share a scale.
        scores.iter_mut().for_each(|score| *score /= reach.max(f64::MIN_POSITIVE));
        Ok(Trial { nested: curve[best], curve, scores, panels: vec![panel] })
    }

    /// The whole procedure on one labelling, in the folds of one repeat.
    pub fn trial(&self, context: &Context, labels: &[bool], repeat: u32) -> Outcome<Trial> {
        let everyone = self.everyone();
        let folds = self.split(labels, &everyone, self.settings.folds, repeat);
        let by_fold = context.map(folds.len(), |fold| {
            let fold = &folds[fold];
            self.adjusted(&fold.train, |on| on.learn_and_test(context, labels, fold, repeat))
        })?;
        let (mut scores, mut curves, mut panels) = (vec![0.0; labels.len()], vec![], vec![]);
        for part in by_fold {
            scores.iter_mut().zip(part.scores).for_each(|(total, score)| *total += score);
            curves.push(part.curve);
            panels.extend(part.panels);
        }
        let nested = count_correct(labels, &everyone, &scores);
        Ok(Trial { curve: add_curves(curves), nested, scores, panels })
    }

    /// The balanced accuracies of the shuffles from number `first` on, of `permutations` in all.
    ///
    /// They stop once `enough_hits` have reached `observed` (Besag and Clifford 1991).
    pub fn shuffled(
        &self,
        context: &Context,
        labels: &[bool],
        (first, permutations): (u64, u64),
        observed: f64,
        enough_hits: u64,
    ) -> Outcome<Vec<f64>> {
        let shuffles =
            Shuffles::new(&self.settings.blocks, labels, permutations, self.settings.seed);
        let (mut accuracies, mut hits, mut next) = (Vec::new(), 0, first);
        while next < shuffles.draws() && hits < enough_hits {
            let count = (shuffles.draws() - next).min(2 * rayon::current_num_threads() as u64);
            let batch = context.map(count as usize, |index| {
                let shuffled = shuffles.labels(next + index as u64);
                Ok(balanced_accuracy(self.trial(context, &shuffled, 0)?.nested, &shuffled))
            })?;
            for accuracy in batch {
                if hits < enough_hits {
                    hits += u64::from(accuracy >= observed);
                    accuracies.push(accuracy);
                }
            }
            context.advance(count as usize);
            next += count;
        }
        Ok(accuracies)
    }

    /// One gene's margin for each sample, from the fold that holds it out.
    fn held_out_margins(
        &self,
        gene: usize,
        labels: &[bool],
        folds: &[Fold],
        adjustments: &[Option<Adjustment>],
    ) -> Vec<f64> {
        let (profile, mut margins) = (self.genes.profile(gene as u32), vec![0.0; labels.len()]);
        for (fold, adjustment) in folds.iter().zip(adjustments) {
            let residuals = adjustment.as_ref().map(|adjustment| adjustment.residuals(profile));
            Self::add_margins(residuals.as_deref().unwrap_or(profile), labels, fold, &mut margins);
        }
        margins
    }

    /// The cross-validated result of all the genes together, with no selection.
    pub fn every_gene(&self, context: &Context, labels: &[bool], repeat: u32) -> Outcome<Correct> {
        let everyone = self.everyone();
        let folds = self.split(labels, &everyone, self.settings.folds, repeat);
        let adjustments: Vec<_> = folds.iter().map(|fold| self.adjustment(&fold.train)).collect();
        let mut totals = vec![0.0; labels.len()];
        for gene in 0..self.genes.len() {
            context.check()?;
            let margins = self.held_out_margins(gene, labels, &folds, &adjustments);
            totals.iter_mut().zip(margins).for_each(|(total, margin)| *total += margin);
        }
        Ok(count_correct(labels, &everyone, &totals))
    }

    /// The cross-validated results of `draws` random sets of `size` genes.
    pub fn random_sets(
        &self,
        context: &Context,
        labels: &[bool],
        size: usize,
        draws: usize,
    ) -> Outcome<Vec<Correct>> {
        let (everyone, genes) = (self.everyone(), self.genes.len());
        let folds = self.split(labels, &everyone, self.settings.folds, 0);
        let adjustments: Vec<_> = folds.iter().map(|fold| self.adjustment(&fold.train)).collect();
        let known = vec![std::sync::OnceLock::new(); genes];
        let margins_of = |gene| self.held_out_margins(gene, labels, &folds, &adjustments);
        context.map(draws, |draw| {
            let mut stream = Stream::within(self.settings.seed, 2, draw as u64);
            let (mut picked, mut totals) = (Vec::new(), vec![0.0; labels.len()]);
            while picked.len() < size {
                let gene = stream.below(genes);
                if !picked.contains(&gene) {
                    picked.push(gene);
                    let margins: &Vec<f64> = known[gene].get_or_init(|| margins_of(gene));
                    totals.iter_mut().zip(margins).for_each(|(total, margin)| *total += margin);
                }
            }
            Ok(count_correct(labels, &everyone, &totals))
        })
    }
}

/// A sample midway between the centroids goes to the second class.
fn count_correct(labels: &[bool], samples: &[u32], margins: &[f64]) -> Correct {
    let mut correct = [0; 2];
    for &sample in samples {
        let (first, margin) = (labels[sample as usize], margins[sample as usize]);
        correct[usize::from(first)] += u32::from(first == (margin > 0.0));
    }
    correct
}

fn add_curves(curves: Vec<Vec<Correct>>) -> Vec<Correct> {
    let add = |a: Vec<Correct>, b: Vec<Correct>| {
        a.iter().zip(b).map(|(a, b)| [a[0] + b[0], a[1] + b[1]]).collect()
    };
    curves.into_iter().reduce(add).unwrap_or_default()
}
