//! Special functions.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, TAU};

/// The argument above which the asymptotic series below are good to about 1e-14.
const SERIES_FROM: f64 = 16.0;

pub fn digamma(x: f64) -> f64 {
    if x < SERIES_FROM {
        return digamma(x + 1.0) - 1.0 / x;
    }
    let r = 1.0 / (x * x);
    libm::log(x) - 0.5 / x - r * (1.0 / 12.0 - r * (1.0 / 120.0 - r * (1.0 / 252.0 - r / 240.0)))
}

pub fn trigamma(x: f64) -> f64 {
    if x < SERIES_FROM {
        return trigamma(x + 1.0) + 1.0 / (x * x);
    }
    let r = 1.0 / (x * x);
    (1.0 + 0.5 / x + r * (1.0 / 6.0 - r * (1.0 / 30.0 - r * (1.0 / 42.0 - r / 30.0)))) / x
}

/// The `x` whose trigamma is `y`, by bisection between two bounds on the function.
pub fn inverse_trigamma(y: f64) -> f64 {
    let (mut low, mut high) = (1.0 / y, 1.0 / y + 1.0);
    for _ in 0..48 {
        let middle = 0.5 * (low + high);
        if trigamma(middle) > y { low = middle } else { high = middle }
    }
    low
}

pub fn log_normal_density(z: f64) -> f64 {
    -0.5 * (z * z + libm::log(TAU))
}

/// ln of the chance that a standard normal variable is over `z`.
pub fn log_normal_tail(z: f64) -> f64 {
    if z < 30.0 {
        return libm::log(0.5 * libm::erfc(z * FRAC_1_SQRT_2));
    }
    let r = 1.0 / (z * z);
    log_normal_density(z) + libm::log((1.0 - r * (1.0 - 3.0 * r * (1.0 - 5.0 * r))) / z)
}

/// The inverse of [`log_normal_tail`], by Newton's method.
pub fn normal_score(log_p: f64) -> f64 {
    if log_p > -LN_2 {
        return -normal_score(libm::log(-libm::expm1(log_p)).min(-LN_2));
    }
    let square = -2.0 * log_p;
    let mut z = (square - libm::log(TAU * square)).max(0.0).sqrt();
    for _ in 0..4 {
        let log_tail = log_normal_tail(z);
        z += (log_tail - log_p) * libm::exp(log_tail - log_normal_density(z));
    }
    z
}

/// The normal score with the tail of Student's `t`, by Hill's (1970) series.
pub fn normal_score_of_t(t: f64, df: f64) -> f64 {
    let (a, b) = (df - 0.5, 48.0 * (df - 0.5).powi(2));
    let y = a * libm::log1p(t * t / df);
    let second = -(((0.4 * y + 3.3) * y + 24.0) * y + 85.5) / (0.8 * y * y + 100.0 + b);
    ((1.0 + (y + 3.0 + second) / b) * y.sqrt()).copysign(t)
}

/// A table of ln n!, for binomial coefficients.
pub struct LogFactorials(Vec<f64>);

impl LogFactorials {
    pub fn up_to(largest: usize) -> Self {
        Self((0..=largest).map(|n| libm::lgamma(n as f64 + 1.0)).collect())
    }

    pub fn choose(&self, n: usize, k: usize) -> f64 {
        self.0[n] - self.0[k] - self.0[n - k]
    }
}

/// ln of the sum of the exponentials, without overflow.
pub fn log_sum_exp(terms: &[f64]) -> f64 {
    /// Such a term is below the last bit of the largest.
    const NEGLIGIBLE: f64 = -37.0;
    let largest = terms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if largest == f64::NEG_INFINITY {
        return largest;
    }
    let relative = terms.iter().map(|term| term - largest).filter(|&term| term > NEGLIGIBLE);
    largest + libm::log(relative.map(libm::exp).sum())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::PI;

    #[test]
    fn polygammas_have_their_known_values() {
        assert!((digamma(1.0) + std::f64::consts::EULER_GAMMA).abs() < 1e-13);
        assert!((trigamma(1.0) - PI * PI / 6.0).abs() < 1e-13);
        for x in [0.05, 0.7, 3.0, 400.0] {
            assert!((inverse_trigamma(trigamma(x)) / x - 1.0).abs() < 1e-10);
        }
    }

    #[test]
    fn normal_scores_and_tails_undo_each_other() {
        assert!((normal_score(libm::log(0.025)) - 1.959_963_984_540_054).abs() < 1e-10);
        for z in [-3.0, -0.01, 0.0, 0.4, 1.0, 8.0, 29.9, 30.1, 200.0] {
            assert!((normal_score(log_normal_tail(z)) - z).abs() < 1e-8, "{z}");
        }
    }

    #[test]
    fn students_t_has_its_tabulated_tails() {
        for (t, df, p) in
            [(2.776_445, 4.0, 0.025), (4.317_791, 12.0, 0.0005), (1.959_964, 1e12, 0.025)]
        {
            assert!((log_normal_tail(normal_score_of_t(t, df)).exp() / p - 1.0).abs() < 1e-3);
        }
    }
}
