//! The mean of sparse regressions on random windows. A sweep shuffles all genes and cuts them into
//! windows, so each gene is drawn once in it.

use fearless_simd::{dispatch, prelude::*};

use super::genes::{Genes, Profiles};
use super::pursuit::{self, Gram, Pursuit};
use crate::random::Stream;
use crate::{Context, Outcome};

/// Up to this many genes, all their inner products are worked out once.
const FEW_GENES: usize = 512;
/// The mean must be still for this many sweeps in a row, as one sweep can equal it by chance.
const STILL_SWEEPS: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub pursuit: pursuit::Settings,
    pub window: usize,
    /// Stop once a sweep moves the mean by less than this share of its length.
    pub tolerance: f64,
    pub most_sweeps: usize,
    pub seed: u64,
}

pub struct Selection {
    totals: Vec<f64>,
    squared_total: f64,
    /// How often each gene was chosen.
    pub chosen: Vec<u32>,
    /// How far each sweep moved the mean, relative to its length.
    pub trace: Vec<f64>,
    pub converged: bool,
}

impl Selection {
    /// The mean weights, for genes of unit length.
    pub fn weights(&self) -> Vec<f64> {
        self.totals.iter().map(|total| total / self.trace.len() as f64).collect()
    }

    fn add(&mut self, sweep: &[(u32, f64)], tolerance: f64) {
        let (mut along, mut squares) = (0.0, 0.0);
        for &(gene, weight) in sweep {
            along += self.totals[gene as usize] * weight;
            squares += weight * weight;
            self.totals[gene as usize] += weight;
            self.chosen[gene as usize] += 1;
        }
        // The mean moves by (sweep − old mean) / sweeps.
        let earlier = self.trace.len().max(1) as f64;
        let moved = squares - 2.0 * along / earlier + self.squared_total / (earlier * earlier);
        self.squared_total += 2.0 * along + squares;
        self.trace.push((moved.max(0.0) / self.squared_total.max(f64::MIN_POSITIVE)).sqrt());
        let recent = self.trace.last_chunk::<STILL_SWEEPS>();
        self.converged = recent.is_some_and(|moves| moves.iter().all(|&moved| moved < tolerance));
    }
}

enum Products<'a> {
    /// The whole Gram matrix.
    Known(Vec<f64>),
    FromProfiles(&'a Genes),
}

struct KnownWindow<'a> {
    gram: &'a [f64],
    genes: usize,
    window: &'a [u32],
}

impl Gram for KnownWindow<'_> {
    #[inline(always)]
    fn column<S: Simd>(&self, _: S, gene: usize, column: &mut [f64]) {
        let row = &self.gram[self.window[gene] as usize * self.genes..][..self.genes];
        column.iter_mut().zip(self.window).for_each(|(to, &other)| *to = row[other as usize]);
    }
}

pub struct Problem<'a> {
    products: Products<'a>,
    /// Each gene's inner product with the response.
    correlations: Vec<f64>,
    squares: f64,
}

impl<'a> Problem<'a> {
    /// `response` must be centred.
    pub fn new(context: &Context, genes: &'a Genes, response: &[f64]) -> Self {
        let profile =
            |gene: usize| genes.profile(gene as u32).iter().map(|&value| f64::from(value));
        if genes.len() <= FEW_GENES {
            let mut profiles = Profiles::new(genes.samples());
            (0..genes.len()).for_each(|gene| profiles.push(profile(gene)));
            profiles.push(response.iter().copied());
            return Self::of_few(context, &profiles, genes.len());
        }
        let correlate = |gene| profile(gene).zip(response).map(|(x, y)| x * y).sum();
        Self {
            products: Products::FromProfiles(genes),
            correlations: (0..genes.len()).map(correlate).collect(),
            squares: response.iter().map(|value| value * value).sum(),
        }
    }

    /// From the profiles of `genes` genes, followed by the response.
    pub(super) fn of_few(context: &Context, profiles: &Profiles, genes: usize) -> Self {
        let (mut gram, mut correlations) = (vec![0.0; genes * genes], vec![0.0; genes + 1]);
        dispatch!(context.level, simd => {
            for (gene, row) in gram.chunks_mut(genes).enumerate() {
                profiles.column(simd, gene, &mut row[..=gene]);
            }
            profiles.column(simd, genes, &mut correlations);
        });
        for gene in 0..genes {
            (0..gene).for_each(|other| gram[other * genes + gene] = gram[gene * genes + other]);
        }
        let squares = correlations.pop().unwrap_or(0.0);
        Self { products: Products::Known(gram), correlations, squares }
    }

    /// Sweeps until the mean is still. `batch` sweeps run at once, which changes no result.
    pub fn select(
        &self,
        context: &Context,
        settings: &Settings,
        batch: usize,
    ) -> Outcome<Selection> {
        let genes = self.correlations.len();
        let mut selection = Selection {
            totals: vec![0.0; genes],
            squared_total: 0.0,
            chosen: vec![0; genes],
            trace: Vec::new(),
            converged: false,
        };
        let mut pursuit = Pursuit::default();
        let sweep = |pursuit: &mut Pursuit, index: usize| dispatch!(context.level, simd => self.sweep(simd, context, settings, pursuit, index));
        while !selection.converged && selection.trace.len() < settings.most_sweeps {
            let done = selection.trace.len();
            if batch == 1 {
                selection.add(&sweep(&mut pursuit, done)?, settings.tolerance);
                continue;
            }
            let count = batch.min(settings.most_sweeps - done);
            for weights in context.map(count, |i| sweep(&mut Pursuit::default(), done + i))? {
                if !selection.converged {
                    selection.add(&weights, settings.tolerance);
                    context.advance(1);
                }
            }
        }
        Ok(selection)
    }

    /// The genes chosen in one sweep, with their weights.
    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        context: &Context,
        settings: &Settings,
        pursuit: &mut Pursuit,
        index: usize,
    ) -> Outcome<Vec<(u32, f64)>> {
        let genes = self.correlations.len();
        let mut order: Vec<u32> = (0..genes as u32).collect();
        Stream::new(settings.seed, index as u64).shuffle(&mut order);
        let windows = genes.div_ceil(settings.window);
        let mut weights = Vec::with_capacity(genes.min(windows * settings.pursuit.most_genes));
        let mut profiles = match self.products {
            Products::Known(_) => Profiles::default(),
            Products::FromProfiles(all) => Profiles::new(all.samples()),
        };
        for window in 0..windows {
            context.check()?;
            let window = &order[window * genes / windows..(window + 1) * genes / windows];
            pursuit.correlations.clear();
            pursuit
                .correlations
                .extend(window.iter().map(|&gene| self.correlations[gene as usize]));
            match &self.products {
                Products::Known(gram) => {
                    let known = KnownWindow { gram, genes, window };
                    pursuit.solve(simd, &known, self.squares, &settings.pursuit);
                }
                Products::FromProfiles(all) => {
                    all.touch(window);
                    profiles.clear();
                    for &gene in window {
                        profiles.push(all.profile(gene).iter().map(|&value| f64::from(value)));
                    }
                    pursuit.solve(simd, &profiles, self.squares, &settings.pursuit);
                }
            }
            let chosen = pursuit.chosen.iter().map(|&place| window[place]);
            weights.extend(chosen.zip(pursuit.weights.iter().copied()));
        }
        Ok(weights)
    }
}
