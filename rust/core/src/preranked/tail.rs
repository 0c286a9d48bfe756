//! Tiny p-values by importance sampling.
//!
//! A set reaches a height at some cut of the ranking, and each cut has a tilt that makes that
//! likely. Sets are drawn from a mixture of the tilts at all cuts that matter, and each that
//! reaches the height counts by its true chance over its chance in the mixture. The error, unlike
//! that of multilevel splitting, hardly grows with the depth of the tail.

use fearless_simd::dispatch;

use super::bins::{Bin, Bins};
use super::explore;
use super::proposal::{Members, Proposal};
use super::tilt::{Goal, Tilt};
use crate::random::Stream;
use crate::running_sum::{ROUNDING, Ranking, Reading};
use crate::special::{LogFactorials, log_sum_exp};
use crate::{Context, Outcome};

/// Cuts whose mass is this many nats below the best one's are left out.
const RELEVANT: f64 = 6.0;
/// The divergence, in nats, to aim for between neighbouring tilts.
const SPACING: f64 = 2.0;
const MOST_TILTS: f64 = 48.0;
const TARGET_ERROR: f64 = 0.15;
const DOUBTFUL_ERROR: f64 = 0.3;
/// A second try aims lower by this many steps, as a height at the very limit has no finite tilt.
const EASING: f64 = 3.0;
const BATCH: usize = 128;
const MOST_DRAWS: usize = 32 * BATCH;

pub struct Tail {
    pub log_p: f64,
    /// The standard error, relative to the estimate.
    pub error: f64,
}

/// Upper tails on one ranking.
pub struct Tails<'a> {
    ranking: &'a Ranking,
    reading: Reading,
    bins: Bins,
    factorials: LogFactorials,
    /// The weights above 0, ascending, each with the sum of those before it.
    lightest_first: Vec<[f64; 2]>,
}

impl<'a> Tails<'a> {
    pub fn new(ranking: &'a Ranking, reading: Reading) -> Self {
        let mut weights: Vec<f64> =
            ranking.weights().iter().copied().filter(|&w| w > 0.0).collect();
        weights.sort_by(f64::total_cmp);
        let with_sum =
            |sum: &mut f64, weight| Some([weight, std::mem::replace(sum, *sum + weight)]);
        let lightest_first = weights.into_iter().scan(0.0, with_sum).collect();
        let factorials = LogFactorials::up_to(ranking.len());
        Self { ranking, reading, bins: Bins::new(ranking), factorials, lightest_first }
    }

    /// The mean total weight, once genes heavier than most sets hold are counted as the next.
    fn usual_weight(&self, size: usize) -> f64 {
        let (genes, weighted) = (self.ranking.len(), self.lightest_first.len());
        let rare = (genes / (2 * size)).min(weighted / 2);
        let [cap, lighter] = self.lightest_first[weighted - 1 - rare];
        let mean = (lighter + cap * (rare + 1) as f64) / genes as f64;
        (mean * size as f64).max(self.lightest_first[(weighted - 1) / 2][0])
    }

    /// The chance that a random set scores as high as the one at `places`, unless no draw did.
    pub fn estimate(
        &self,
        context: &Context,
        places: Vec<u32>,
        seed: u64,
    ) -> Outcome<Option<Tail>> {
        let (genes, size) = (self.ranking.len(), places.len());
        let height = self.ranking.score(&places, self.reading);
        let goal = Goal { genes, size, height, usual_weight: self.usual_weight(size) };
        let mut stream = Stream::within(seed, size as u64, height.to_bits() >> 20);
        let tilted = self.by_tilting(context, &goal, &goal, &mut stream)?;
        if tilted.as_ref().is_some_and(|tail| tail.error < DOUBTFUL_ERROR) {
            return Ok(tilted);
        }
        let lower =
            Goal { height: height * (1.0 - EASING / (genes - size) as f64).max(0.9), ..goal };
        let eased = self.by_tilting(context, &goal, &lower, &mut stream)?;
        let reaches = |places: &[u32]| self.reaches(places, &goal);
        let (bins, log_odds) = explore::learn(context, genes, places, reaches, &mut stream)?;
        let learnt = match Proposal::new(&bins, log_odds, size, &self.factorials) {
            Some(proposal) => {
                self.sample(context, &goal, &bins, &[proposal], &[0.0], &mut stream)?
            }
            None => None,
        };
        // A proposal that fits badly misses sets, so gives too small an estimate.
        let least = |tail: &Tail| tail.log_p - 2.0 * tail.error;
        Ok([tilted, eased, learnt]
            .into_iter()
            .flatten()
            .max_by(|a, b| least(a).total_cmp(&least(b))))
    }

    fn reaches(&self, places: &[u32], goal: &Goal) -> bool {
        self.ranking.score(places, self.reading) >= goal.height - ROUNDING
    }

    /// Tilts towards `aim`, and counts the sets that reach `goal`.
    fn by_tilting(
        &self,
        context: &Context,
        goal: &Goal,
        aim: &Goal,
        stream: &mut Stream,
    ) -> Outcome<Option<Tail>> {
        let tilts = self.tilts(aim);
        let bins = self.bins.cut_at(tilts.iter().map(|tilt| tilt.cut));
        let (mut proposals, mut log_shares) = (Vec::new(), Vec::new());
        for tilt in &tilts {
            context.check()?;
            let log_odds = bins.iter().map(|bin| tilt.log_odds(aim, bin)).collect();
            let made = dispatch!(context.level, _ => Proposal::new(&bins, log_odds, goal.size, &self.factorials));
            if let Some(proposal) = made {
                proposals.push(proposal);
                // The masses are only bounds, so the mixture is kept flatter than they are.
                log_shares.push(0.7 * tilt.log_mass);
            }
        }
        if proposals.is_empty() {
            return Ok(None);
        }
        let log_total = log_sum_exp(&log_shares);
        log_shares.iter_mut().for_each(|share| *share -= log_total);
        self.sample(context, goal, &bins, &proposals, &log_shares, stream)
    }

    fn sample(
        &self,
        context: &Context,
        goal: &Goal,
        bins: &[Bin],
        proposals: &[Proposal],
        log_shares: &[f64],
        stream: &mut Stream,
    ) -> Outcome<Option<Tail>> {
        let log_sets = self.factorials.choose(goal.genes, goal.size);
        let shares: Vec<f64> = log_shares.iter().map(|&share| libm::exp(share)).collect();
        let log_bases: Vec<f64> =
            proposals.iter().zip(log_shares).map(|(p, share)| p.log_base + share).collect();
        let odds_by_bin: Vec<f64> = (0..bins.len())
            .flat_map(|bin| proposals.iter().map(move |p| p.log_odds[bin]))
            .collect();
        let (mut members, mut counts) = (Members::new(goal.genes), vec![0.0; bins.len()]);
        let (mut log_chances, mut log_weights) = (Vec::new(), Vec::new());
        let mut tail = None;
        for drawn in (BATCH..=MOST_DRAWS).step_by(BATCH) {
            context.check()?;
            for _ in 0..BATCH {
                let mut left = stream.uniform();
                let chosen = shares.iter().position(|share| {
                    left -= share;
                    left <= 0.0
                });
                proposals[chosen.unwrap_or(0)].draw(bins, stream, &mut members, &mut counts);
                if !self.reaches(members.take(), goal) {
                    continue;
                }
                log_chances.clone_from(&log_bases);
                for (count, odds) in counts.iter().zip(odds_by_bin.chunks(proposals.len())) {
                    log_chances.iter_mut().zip(odds).for_each(|(log, odds)| *log += count * odds);
                }
                log_weights.push(-log_sets - log_sum_exp(&log_chances));
            }
            if !log_weights.is_empty() {
                let log_total = log_sum_exp(&log_weights);
                let squares: f64 =
                    log_weights.iter().map(|w| libm::exp(2.0 * (w - log_total))).sum();
                let error = (squares - 1.0 / drawn as f64).max(0.0).sqrt();
                tail = Some(Tail { log_p: log_total - libm::log(drawn as f64), error });
                if error <= TARGET_ERROR && drawn > BATCH {
                    break;
                }
            }
        }
        Ok(tail)
    }

    /// Tilts on a coarse grid of cuts, then as closely as they differ where the mass is.
    fn tilts(&self, goal: &Goal) -> Vec<Tilt> {
        // Past this cut, too many other genes have been met for any set to reach the height.
        let others = (goal.genes - goal.size) as f64;
        let last = (goal.size + ((1.0 - goal.height) * others + 1e-6) as usize).min(goal.genes - 1);
        let readable = |cut: usize| {
            let [start, end] = self.ranking.step(cut.clamp(1, last) as u32 - 1);
            if end as usize <= last { end as usize } else { (start as usize).max(1) }
        };
        let grid = (-16..=6).map(|step| last as f64 / (1.0 + libm::exp(-0.8 * f64::from(step))));
        let mut cuts: Vec<usize> =
            grid.map(|cut| cut as usize).chain([last]).map(readable).collect();
        cuts.dedup();

        let mut best = f64::NEG_INFINITY;
        let solve = |start: Tilt, cut: usize, best: f64| {
            // A start that went astray at a hopeless cut would take longer than a fresh one.
            let start =
                if start.log_mass > best - RELEVANT { start } else { Tilt::none(goal, cut) };
            start.moved_to(goal, cut, &self.bins.cut_at([cut]), best - 3.0 * RELEVANT)
        };
        let mut coarse: Vec<Tilt> = cuts.iter().map(|&cut| Tilt::none(goal, cut)).collect();
        // From the middle outwards, so that hopeless cuts meet a high floor.
        let middle = cuts.partition_point(|&cut| cut < last / 3).min(cuts.len() - 1);
        for index in (middle..cuts.len()).chain((0..middle).rev()) {
            let neighbour =
                if index < middle { index + 1 } else { index.saturating_sub(1).max(middle) };
            coarse[index] = solve(coarse[neighbour], cuts[index], best);
            best = best.max(coarse[index].log_mass);
        }

        let gaps: Vec<(Tilt, usize, usize, f64)> = (coarse.windows(2))
            .filter_map(|pair| {
                let (from, span) = (pair[0].cut, pair[1].cut - pair[0].cut);
                let tilt = if pair[0].log_mass > pair[1].log_mass { pair[0] } else { pair[1] };
                let weight = self.ranking.weights()[from + span / 2];
                let parts = tilt.divergence(goal, weight, span) / SPACING;
                (tilt.log_mass > best - RELEVANT).then_some((tilt, from, span, parts))
            })
            .collect();
        let thinning = (MOST_TILTS / gaps.iter().map(|gap| gap.3).sum::<f64>()).min(1.0);
        let mut tilts = coarse;
        for (tilt, from, span, parts) in gaps {
            let parts = ((parts * thinning).ceil() as usize).min(span);
            for cut in (1..parts).map(|part| readable(from + span * part / parts)) {
                if tilts.iter().all(|tilt| tilt.cut != cut) {
                    tilts.push(solve(tilt, cut, best));
                }
            }
        }
        let best = tilts.iter().map(|tilt| tilt.log_mass).fold(best, f64::max);
        tilts.retain(|tilt| tilt.log_mass > best - RELEVANT);
        tilts
    }
}
