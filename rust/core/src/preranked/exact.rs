//! The exact tail of the two-sample Kolmogorov-Smirnov statistic.
//!
//! The chance of each count of members so far is carried down the ranking, and what crosses the
//! boundary is set aside. Only positive terms are added, so tiny tails keep their digits.
//! O(N × the counts inside the boundary).

/// Chances start at this, which leaves room for tails far below the smallest double.
const HEADROOM: f64 = 1e290;
const VANISHED: f64 = 1e-290;

/// ln of the chance that the unweighted running sum of a random set reaches `height`.
pub fn log_p(genes: usize, size: usize, height: f64, two_sided: bool) -> f64 {
    // In units of 1 / (size × others), the sum is a whole number.
    let boundary = (height * (size * (genes - size)) as f64).round() as i64;
    let sum = |members: usize, walked: usize| (members * genes) as i64 - (walked * size) as i64;
    let unmet: Vec<f64> = (0..=size + 1).map(|members| size as f64 - members as f64).collect();
    let (mut chances, mut next) = (vec![0.0; size + 2], vec![0.0; size + 2]);
    let (mut low, mut high) = (0, 1);
    let mut crossed = 0.0;
    chances[0] = HEADROOM;
    for walked in 1..=genes {
        let left = (genes - walked + 1) as f64;
        let per_gene = 1.0 / left;
        chances[high] = 0.0;
        next[low] = chances[low] * (left - unmet[low]) * per_gene;
        let steps = chances[low..=high].windows(2).zip(unmet[low..=high].windows(2));
        for (next, (from, unmet)) in next[low + 1..=high].iter_mut().zip(steps) {
            *next = (from[0] * unmet[0] + from[1] * (left - unmet[1])) * per_gene;
        }
        std::mem::swap(&mut chances, &mut next);
        high += 1;
        while high > low && (sum(high - 1, walked) >= boundary || chances[high - 1] < VANISHED) {
            high -= 1;
            crossed += chances[high];
        }
        while low < high
            && ((two_sided && sum(low, walked) <= -boundary) || chances[low] < VANISHED)
        {
            crossed += chances[low];
            low += 1;
        }
        if low == high {
            break;
        }
    }
    libm::log(crossed.max(VANISHED)) - libm::log(HEADROOM)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_top_of_the_list_reaches_one() {
        let one_in = |two_sided| (-super::log_p(10, 3, 1.0, two_sided)).exp();
        assert!((one_in(false) - 120.0).abs() < 1e-9);
        assert!((one_in(true) - 60.0).abs() < 1e-9);
    }
}
