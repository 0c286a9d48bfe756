//! The exponential tilt under which a typical set just reaches a given height at a given cut.
//!
//! The sum after `cut` genes is S_cut / S − (cut − K) / (N − G), where K members weighing S_cut
//! lie above the cut, out of S in all. It reaches `height` when S_cut − c S + κ K is large enough,
//! for constants c and κ: a sum over members. Tilting each gene's odds of being a member by the
//! exponential of its term is the classic way to make such a sum likely to be large.

use super::bins::Bin;

/// What is asked of a random set.
#[derive(Clone, Copy)]
pub struct Goal {
    pub genes: usize,
    pub size: usize,
    pub height: f64,
    /// The total weight of an ordinary set of this size.
    pub usual_weight: f64,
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
    slope: [f64; 2],
    curvature: [f64; 3],
    above: f64,
    total: f64,
}

impl Tilt {
    pub fn none(goal: &Goal, cut: usize) -> Self {
        let offset = libm::log(goal.size as f64 / (goal.genes - goal.size) as f64);
        let above = (goal.size.min(cut) as f64) * goal.height;
        Self { cut, log_mass: 0.0, offset, strength: 0.0, above, total: 1.0 }
    }

    /// A gene's term. One gene that is heavy enough reaches the height alone; more weight would
    /// add nothing to that, yet would draw the whole tilt to itself, so terms are clipped.
    fn term(&self, goal: &Goal, bin: &Bin) -> f64 {
        let others = (goal.genes - goal.size) as f64;
        let share = goal.height + (self.cut as f64 - self.above) / others;
        let weight = bin.weight / goal.usual_weight;
        if bin.start < self.cut {
            (weight * (1.0 - share)).clamp(-3.0, share.max(0.1)) + self.total / others
        } else {
            (-weight * share).max(-3.0)
        }
    }

    /// ln of the odds that a gene of this bin is a member.
    pub fn log_odds(&self, goal: &Goal, bin: &Bin) -> f64 {
        (self.offset + self.strength * self.term(goal, bin)).clamp(-600.0, 600.0)
    }

    fn dual(&self, goal: &Goal, bins: &[Bin]) -> Dual {
        let needed = self.total * self.above / (goal.genes - goal.size) as f64;
        let mut dual = Dual {
            value: -self.offset * goal.size as f64 - self.strength * needed,
            slope: [-(goal.size as f64), -needed],
            ..Dual::default()
        };
        for bin in bins {
            let term = self.term(goal, bin);
            let (chance, softplus) = logistic(self.offset + self.strength * term);
            let members = bin.len as f64 * chance;
            let variance = members * (1.0 - chance);
            dual.value += bin.len as f64 * softplus;
            dual.slope[0] += members;
            dual.slope[1] += members * term;
            dual.curvature[0] += variance;
            dual.curvature[1] += variance * term;
            dual.curvature[2] += variance * term * term;
            dual.above += if bin.start < self.cut { members } else { 0.0 };
            dual.total += members * (bin.weight / goal.usual_weight).min(20.0);
        }
        dual
    }

    /// Solves for the tilt at `cut`, starting from this one. Gives up once the mass is below
    /// `floor`. Any tilt gives an unbiased estimate, so a rough solution only costs draws.
    pub fn moved_to(mut self, goal: &Goal, cut: usize, bins: &[Bin], floor: f64) -> Self {
        (self.cut, self.above) = (cut, self.above.min(cut as f64));
        for _ in 0..4 {
            let dual = self.descend(goal, bins, floor);
            let settled = (dual.above - self.above).abs() < 0.003 * (goal.genes - goal.size) as f64
                && (dual.total - self.total).abs() < 0.2 * self.total;
            self.log_mass = dual.value;
            if settled {
                break;
            }
            (self.above, self.total) = (dual.above, dual.total.max(1e-3));
        }
        self
    }

    /// Newton's method on the dual, which is convex, with the strength kept at 0 or above.
    fn descend(&mut self, goal: &Goal, bins: &[Bin], floor: f64) -> Dual {
        let mut dual = self.dual(goal, bins);
        for _ in 0..50 {
            let ([a, b, c], [x, y]) = (dual.curvature, dual.slope);
            let (a, c) = (a * (1.0 + 1e-9) + 1e-9, c * (1.0 + 1e-9) + 1e-300);
            let harder = ((b * x - a * y) / (a * c - b * b)).max(-self.strength);
            let step = [-(x + b * harder) / a, harder];
            let gain = -(step[0] * x + step[1] * y);
            if gain < 0.02 || !gain.is_finite() || dual.value < floor {
                break;
            }
            let tries = std::iter::successors(Some(1.0), |reach| Some(reach / 4.0)).take(24);
            let better = tries.into_iter().find_map(|reach| {
                let offset = self.offset + reach * step[0];
                let next = Self { offset, strength: self.strength + reach * step[1], ..*self };
                Some((next, next.dual(goal, bins))).filter(|(_, next)| next.value < dual.value)
            });
            let Some(better) = better else { break };
            (*self, dual) = better;
        }
        dual
    }

    /// Roughly how far, in nats, the tilts at this cut and at one `distance` genes on differ.
    pub fn divergence(&self, goal: &Goal, weight: f64, distance: usize) -> f64 {
        let [above, below] =
            [0, self.cut].map(|start| self.log_odds(goal, &Bin { start, len: 1, weight }));
        distance as f64 * (logistic(above).0 - logistic(below).0) * (above - below) / 2.0
    }
}

/// The chance with these log odds, and ln(1 + odds).
pub fn logistic(log_odds: f64) -> (f64, f64) {
    let small = libm::exp(-log_odds.abs());
    let log = if small < 1e-3 {
        small * (1.0 - small * (0.5 - small * (1.0 / 3.0 - small / 4.0)))
    } else {
        libm::log1p(small)
    };
    if log_odds < 0.0 {
        (small / (1.0 + small), log)
    } else {
        (1.0 / (1.0 + small), log_odds + log)
    }
}
