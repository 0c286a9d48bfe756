//! The running sum of one set on one ranking, in double precision (Subramanian et al. 2005).
//!
//! The sum only rises at a member, so its extremes lie at members: O(G) time for G members.
//! `walk` is the same sum on many rankings at once.

use fearless_simd::prelude::*;

use crate::ranks::tied_runs;

/// Extremes that differ by less than this are equal but for rounding.
pub(crate) const ROUNDING: f64 = 1e-12;

/// How a score is read off the running sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The signed point farthest from 0, or 0 if peak and trough are equally far.
    Farthest,
    Peak,
    Trough,
    /// The peak plus the trough, as in GSVA.
    Balance,
}

impl Reading {
    #[inline(always)]
    pub(crate) fn of(self, peak: f64, trough: f64, rounding: f64) -> f64 {
        match self {
            Self::Peak => peak,
            Self::Trough => trough,
            Self::Balance => peak + trough,
            Self::Farthest => {
                let lead = peak + trough;
                peak * f64::from(lead > rounding) + trough * f64::from(lead < -rounding)
            }
        }
    }

    /// The same in each lane of a vector.
    #[inline(always)]
    pub(crate) fn of_lanes<S: Simd, V: SimdFloat<S, Element = f32>>(
        self,
        peak: V,
        trough: V,
        rounding: f32,
    ) -> V {
        let (lead, zero) = (peak + trough, V::splat(peak.token(), 0.0));
        match self {
            Self::Peak => peak,
            Self::Trough => trough,
            Self::Balance => lead,
            Self::Farthest => {
                lead.simd_gt(rounding).select(peak, lead.simd_lt(-rounding).select(trough, zero))
            }
        }
    }

    /// The reading that gives the opposite score on the reversed ranking.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Peak => Self::Trough,
            Self::Trough => Self::Peak,
            other => other,
        }
    }
}

/// The peak and the trough of a set in each lane, in units of weight.
///
/// `members` gives the other genes above each member, and its weight, from the top down.
#[inline(always)]
pub(crate) fn extremes<S: Simd>(
    members: impl Iterator<Item = (S::u32s, S::f32s)>,
    total: S::f32s,
    all_others: usize,
) -> [S::f32s; 2] {
    let (zero, fall) = (S::f32s::splat(total.token(), 0.0), total / -(all_others as f32));
    let (mut gained, mut peak, mut trough) = (zero, zero, zero);
    for (others, weight) in members {
        let others: S::f32s = others.cast_signed().to_float();
        trough = trough.min(others.mul_add_precise(fall, gained));
        gained += weight;
        peak = peak.max(others.mul_add_precise(fall, gained));
    }
    [peak, trough]
}

/// Where a set's score is reached.
#[derive(Clone, Debug, PartialEq)]
pub struct Enrichment {
    pub score: f64,
    /// The number of genes walked when the score is reached; 0 if the score is 0.
    pub walked: usize,
    /// The leading edge, as indices into the set's members.
    leading_edge: std::ops::Range<usize>,
}

impl Enrichment {
    /// The members that make the score, from their own end of the ranking inwards.
    pub fn leading_edge(&self, places: &[u32]) -> Vec<u32> {
        let mut edge = places[self.leading_edge.clone()].to_vec();
        if self.score < 0.0 {
            edge.reverse();
        }
        edge
    }
}

/// The genes' weights in ranked order. Sets are given as their members' places, ascending.
pub struct Ranking {
    weights: Vec<f64>,
    /// For each place, the start and end of its run of ties, if ties are walked as one step.
    runs: Option<Vec<[u32; 2]>>,
    unweighted: bool,
}

impl Ranking {
    /// `scores` must be in descending order. With `join_ties`, the sum is read only at the ends
    /// of runs of equal scores.
    pub fn new(scores: &[f64], power: f64, join_ties: bool) -> Self {
        let tied = join_ties && scores.windows(2).any(|pair| pair[0] == pair[1]);
        let runs = tied.then(|| {
            let order: Vec<u32> = (0..scores.len() as u32).collect();
            tied_runs(scores, &order)
                .flat_map(|run| std::iter::repeat_n([run.start as u32, run.end as u32], run.len()))
                .collect()
        });
        Self { weights: weigh(scores, power), runs, unweighted: power == 0.0 }
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    pub(crate) fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The weights times a factor that lifts the lightest into the range of single precision.
    pub(crate) fn single_weights(&self) -> Vec<f32> {
        self.weights.iter().map(|weight| (weight * 1e30) as f32).collect()
    }

    pub(crate) fn is_unweighted(&self) -> bool {
        self.unweighted
    }

    pub(crate) fn joins_ties(&self) -> bool {
        self.runs.is_some()
    }

    /// The genes walked before and after the step that holds `place`.
    #[inline(always)]
    pub(crate) fn step(&self, place: u32) -> [u32; 2] {
        self.runs.as_ref().map_or([place, place + 1], |runs| runs[place as usize])
    }

    pub(crate) fn reversed(&self) -> Self {
        let genes = self.len() as u32;
        let flip = |&[start, end]: &[u32; 2]| [genes - end, genes - start];
        Self {
            weights: self.weights.iter().rev().copied().collect(),
            runs: self.runs.as_ref().map(|runs| runs.iter().rev().map(flip).collect()),
            unweighted: self.unweighted,
        }
    }

    /// Calls `visit` with the sum before and after each member's step, in units of weight, and
    /// returns the members' total weight. If that is 0, nothing is visited.
    ///
    /// Within a run of ties, only the first member's "before" and the last one's "after" are
    /// points of the sum; the others lie on the inner side of those, so are never the extremes.
    #[inline(always)]
    fn walk(&self, places: &[u32], mut visit: impl FnMut(f64, f64)) -> f64 {
        let weight = |&place: &u32| self.weights[place as usize];
        // Four sums, so that no addition waits for the one before.
        let (fours, rest) = places.as_chunks::<4>();
        let add =
            |sums: [f64; 4], four: &[u32; 4]| std::array::from_fn(|i| sums[i] + weight(&four[i]));
        let total: f64 =
            fours.iter().fold([0.0; 4], add).into_iter().chain(rest.iter().map(weight)).sum();
        if total == 0.0 {
            return total;
        }
        let fall = total / (self.len() - places.len()) as f64;
        let mut gained = 0.0;
        for (members, place) in (0i32..).zip(places) {
            let lost = |walked: u32, members: i32| f64::from(walked as i32 - members) * fall;
            let before = gained;
            gained += weight(place);
            match &self.runs {
                None => visit(before - lost(*place, members), gained - lost(*place, members)),
                Some(runs) => {
                    let [start, end] = runs[*place as usize];
                    visit(before - lost(start, members), gained - lost(end, members + 1));
                }
            }
        }
        total
    }

    pub fn score(&self, places: &[u32], reading: Reading) -> f64 {
        let (mut peak, mut trough) = (0.0, 0.0);
        let total = self.walk(places, |before, after| {
            trough = if before < trough { before } else { trough };
            peak = if after > peak { after } else { peak };
        });
        let score = reading.of(peak / total, trough / total, ROUNDING);
        if score.abs() > ROUNDING { score.clamp(-1.0, 1.0) } else { 0.0 }
    }

    /// The sum before and after each member's step. Empty if the members have no weight.
    pub fn profile(&self, places: &[u32]) -> Vec<[f64; 2]> {
        let mut points = Vec::with_capacity(places.len());
        let total = self.walk(places, |before, after| points.push([before, after]));
        points.as_flattened_mut().iter_mut().for_each(|height| *height /= total);
        points
    }

    pub fn enrichment(&self, places: &[u32], reading: Reading) -> Enrichment {
        let score = self.score(places, reading);
        let profile = self.profile(places);
        // Of equal extremes, take the one nearest its own end of the list, so that signs mirror.
        let found = if score > 0.0 {
            let peak = profile.iter().position(|[_, after]| *after >= score - ROUNDING);
            peak.map(|member| (self.step(places[member])[1], 0..member + 1))
        } else if score < 0.0 {
            let trough = profile.iter().rposition(|[before, _]| *before <= score + ROUNDING);
            trough.map(|member| (self.step(places[member])[0], member..places.len()))
        } else {
            None
        };
        let (walked, leading_edge) = found.unwrap_or((0, 0..0));
        Enrichment { score, walked: walked as usize, leading_edge }
    }
}

/// |score|^power, up to a common factor.
///
/// Tables often stand 1e308 in for infinity. A gene that outweighs another 1e15 times already
/// hides it wholly, so wider gaps are closed to that, and sums cannot overflow.
fn weigh(scores: &[f64], power: f64) -> Vec<f64> {
    const WIDEST_GAP: f64 = 1e-15;
    const LIGHTEST: f64 = 1e-60;
    if power == 0.0 {
        return vec![1.0; scores.len()];
    }
    let mut weights = vec![0.0; scores.len()];
    let (mut top, mut bottom) = (0, scores.len());
    let (mut anchor_size, mut anchor_weight, mut last_weight) = (f64::INFINITY, 0.0, 1.0);
    // Sizes fall from both ends of the ranking inwards.
    while top < bottom {
        let from_top = scores[top].abs() >= scores[bottom - 1].abs();
        let place = if from_top { top } else { bottom - 1 };
        (top, bottom) = if from_top { (top + 1, bottom) } else { (top, bottom - 1) };
        let size = scores[place].abs();
        if size == 0.0 {
            break;
        }
        let ratio = size / anchor_size;
        let mut weight = anchor_weight * if power == 1.0 { ratio } else { libm::pow(ratio, power) };
        if weight < last_weight * WIDEST_GAP {
            weight = if anchor_weight == 0.0 { 1.0 } else { last_weight * WIDEST_GAP };
            (anchor_size, anchor_weight) = (size, weight);
        }
        last_weight = weight.max(LIGHTEST);
        weights[place] = last_weight;
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worked_example() {
        let ranking = Ranking::new(&[3.0, 2.0, 1.0, -1.0, -4.0], 1.0, false);
        let up = ranking.enrichment(&[0, 2], Reading::Farthest);
        assert!((up.score - 0.75).abs() < 1e-15);
        assert_eq!((up.walked, up.leading_edge), (1, 0..1));
        let down = ranking.enrichment(&[2, 4], Reading::Farthest);
        assert!((down.score + 0.8).abs() < 1e-15);
        assert_eq!((down.walked, down.leading_edge), (4, 1..2));
    }

    #[test]
    fn a_run_of_ties_is_one_step() {
        let ranking = Ranking::new(&[1.0, 0.0, 0.0, 0.0, 0.0], 0.0, true);
        for place in 1..5 {
            assert_eq!(ranking.score(&[place], Reading::Farthest), -0.25);
        }
    }

    #[test]
    fn huge_scores_do_not_erase_the_small_ones() {
        let ranking = Ranking::new(&[f64::MAX, f64::MAX, 3.0, 2.0, 1.0], 2.0, false);
        assert!((ranking.weights[2] / ranking.weights[4] - 9.0).abs() < 1e-12);
        assert_eq!(ranking.score(&[0, 1], Reading::Farthest), 1.0);
    }
}
