//! The exponential tilt under which a typical set just reaches a given height at a given cut.
//!
//! The sum after `cut` genes is S_cut / S − (cut − K) / (N − G), where K members weighing S_cut
//! lie above the cut, out of S in all. It reaches `height` when S_cut − c S + κ K is large enough,
//! for constants c and κ: a sum over members. Tilting each gene's odds of being a member by the
//! exponential of its term is the classic way to make such a sum likely to be large.
//!
//! So a gene's log odds are `offset + strength × term`. The offset makes the expected size right,
//! and the strength the expected sum. Both come from minimising Chernoff's bound, the dual, which
//! is convex. As c and κ depend on the expected K and S, that is repeated until those settle.

use super::bins::Bin;

const MOST_ROUNDS: usize = 4;
const MOST_NEWTON_STEPS: usize = 50;
const MOST_BACKTRACKS: usize = 24;
/// A Newton step that promises fewer nats than this is not worth taking.
const LEAST_GAIN: f64 = 0.02;
const LOWEST_TERM: f64 = -3.0;
/// No gene adds more than this many usual sets to the expected weight.
const HEAVIEST: f64 = 20.0;
/// Odds within this many nats of even neither overflow nor vanish.
const WIDEST_LOG_ODDS: f64 = 600.0;

/// What is asked of a random set.
#[derive(Clone, Copy)]
pub struct Goal {
    pub genes: usize,
    pub size: usize,
    pub height: f64,
    /// The total weight of an ordinary set of this size.
    pub usual_weight: f64,
}

impl Goal {
    /// The genes outside the set.
    pub fn others(&self) -> f64 {
        (self.genes - self.size) as f64
    }
}

#[derive(Clone, Copy)]
pub struct Tilt {
    pub cut: usize,
    /// ln of Chernoff's bound on the number of sets that reach the height at the cut.
    pub log_mass: f64,
    offset: f64,
    strength: f64,
    /// The expected K, and S over the usual weight, about which the condition is made linear.
    above: f64,
    total: f64,
}

/// The dual function at a tilt, with its derivatives in the offset and the strength.
#[derive(Default)]
struct Dual {
    value: f64,
    slope: Direction,
    curvature: Curvature,
    above: f64,
    total: f64,
}

#[derive(Default)]
struct Direction {
    offset: f64,
    strength: f64,
}

#[derive(Default)]
struct Curvature {
    offset: f64,
    mixed: f64,
    strength: f64,
}

impl Dual {
    /// Newton's step from a tilt of this `strength`, cut short so as to keep that at 0 or above.
    fn newton_step(&self, strength: f64) -> Direction {
        let (slope, mixed) = (&self.slope, self.curvature.mixed);
        // A slight ridge keeps the matrix invertible when all terms are alike.
        let in_offset = self.curvature.offset * (1.0 + 1e-9) + 1e-9;
        let in_strength = self.curvature.strength * (1.0 + 1e-9) + 1e-300;
        let determinant = in_offset * in_strength - mixed * mixed;
        let harder =
            ((mixed * slope.offset - in_offset * slope.strength) / determinant).max(-strength);
        Direction { offset: -(slope.offset + mixed * harder) / in_offset, strength: harder }
    }
}

impl Tilt {
    /// Every gene has the same odds.
    pub fn none(goal: &Goal, cut: usize) -> Self {
        let offset = libm::log(goal.size as f64 / goal.others());
        let above = (goal.size.min(cut) as f64) * goal.height;
        Self { cut, log_mass: 0.0, offset, strength: 0.0, above, total: 1.0 }
    }

    /// A gene's term. One gene that is heavy enough reaches the height alone; more weight would
    /// add nothing to that, yet would draw the whole tilt to itself, so terms are clipped.
    fn term(&self, goal: &Goal, bin: &Bin) -> f64 {
        let others = goal.others();
        // The share of the set's weight that must lie above the cut.
        let share = goal.height + (self.cut as f64 - self.above) / others;
        let weight = bin.weight / goal.usual_weight;
        if bin.start < self.cut {
            (weight * (1.0 - share)).clamp(LOWEST_TERM, share.max(0.1)) + self.total / others
        } else {
            (-weight * share).max(LOWEST_TERM)
        }
    }

    /// ln of the odds that a gene of this bin is a member.
    pub fn log_odds(&self, goal: &Goal, bin: &Bin) -> f64 {
        (self.offset + self.strength * self.term(goal, bin))
            .clamp(-WIDEST_LOG_ODDS, WIDEST_LOG_ODDS)
    }

    fn dual(&self, goal: &Goal, bins: &[Bin]) -> Dual {
        let needed = self.total * self.above / goal.others();
        let mut dual = Dual {
            value: -self.offset * goal.size as f64 - self.strength * needed,
            slope: Direction { offset: -(goal.size as f64), strength: -needed },
            ..Dual::default()
        };
        for bin in bins {
            let term = self.term(goal, bin);
            let Logistic { chance, softplus, .. } = logistic(self.offset + self.strength * term);
            let members = bin.len as f64 * chance;
            let variance = members * (1.0 - chance);
            dual.value += bin.len as f64 * softplus;
            dual.slope.offset += members;
            dual.slope.strength += members * term;
            dual.curvature.offset += variance;
            dual.curvature.mixed += variance * term;
            dual.curvature.strength += variance * term * term;
            dual.above += if bin.start < self.cut { members } else { 0.0 };
            dual.total += members * (bin.weight / goal.usual_weight).min(HEAVIEST);
        }
        dual
    }

    /// Solves for the tilt at `cut`, starting from this one. Gives up once the mass is below
    /// `floor`. Any tilt gives an unbiased estimate, so a rough solution only costs draws.
    pub fn moved_to(mut self, goal: &Goal, cut: usize, bins: &[Bin], floor: f64) -> Self {
        (self.cut, self.above) = (cut, self.above.min(cut as f64));
        for _ in 0..MOST_ROUNDS {
            let dual = self.descend(goal, bins, floor);
            let settled = (dual.above - self.above).abs() < 0.003 * goal.others()
                && (dual.total - self.total).abs() < 0.2 * self.total;
            self.log_mass = dual.value;
            if settled {
                break;
            }
            (self.above, self.total) = (dual.above, dual.total.max(1e-3));
        }
        self
    }

    /// Newton's method on the dual.
    fn descend(&mut self, goal: &Goal, bins: &[Bin], floor: f64) -> Dual {
        let mut dual = self.dual(goal, bins);
        for _ in 0..MOST_NEWTON_STEPS {
            let step = dual.newton_step(self.strength);
            let gain = -(step.offset * dual.slope.offset + step.strength * dual.slope.strength);
            if gain < LEAST_GAIN || !gain.is_finite() || dual.value < floor {
                break;
            }
            let Some(better) = self.backtrack(goal, bins, &step, dual.value) else { break };
            (*self, dual) = better;
        }
        dual
    }

    /// Shortens `step` until it takes the dual below `value`.
    fn backtrack(
        &self,
        goal: &Goal,
        bins: &[Bin],
        step: &Direction,
        value: f64,
    ) -> Option<(Self, Dual)> {
        let mut reach = 1.0;
        for _ in 0..MOST_BACKTRACKS {
            let offset = self.offset + reach * step.offset;
            let strength = self.strength + reach * step.strength;
            let tilt = Self { offset, strength, ..*self };
            let dual = tilt.dual(goal, bins);
            if dual.value < value {
                return Some((tilt, dual));
            }
            reach /= 4.0;
        }
        None
    }

    /// Roughly how far, in nats, the tilts at this cut and at one `distance` genes on differ.
    pub fn divergence(&self, goal: &Goal, weight: f64, distance: usize) -> f64 {
        let [above, below] =
            [0, self.cut].map(|start| self.log_odds(goal, &Bin { start, len: 1, weight }));
        distance as f64 * (logistic(above).chance - logistic(below).chance) * (above - below) / 2.0
    }
}

pub struct Logistic {
    pub chance: f64,
    /// 1 − chance.
    pub complement: f64,
    /// ln(1 + odds).
    pub softplus: f64,
}

pub fn logistic(log_odds: f64) -> Logistic {
    let small = libm::exp(-log_odds.abs());
    // Most odds are small, and there a series is faster than the logarithm, and good to 1e-12.
    let log = if small < 0.1 {
        let ratio = small / (2.0 + small);
        let square = ratio * ratio;
        ratio * (2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0))))
    } else {
        libm::log1p(small)
    };
    let likelier = 1.0 / (1.0 + small);
    if log_odds < 0.0 {
        Logistic { chance: small * likelier, complement: likelier, softplus: log }
    } else {
        Logistic { chance: likelier, complement: small * likelier, softplus: log_odds + log }
    }
}
