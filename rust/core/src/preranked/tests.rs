//! Each way to a p-value, against its naive twin: scoring every set, or very many random ones.

use super::bins::Bins;
use super::members::Members;
use super::*;
use crate::Level;
use crate::random::Stream;

fn normal_ranking(genes: usize, power: f64) -> Ranking {
    let mut stream = Stream::new(1, 0);
    let mut scores: Vec<f64> = (0..genes).map(|_| stream.normal()).collect();
    scores.sort_by(|a, b| b.total_cmp(a));
    Ranking::new(&scores, power, false)
}

fn estimates(ranking: &Ranking, sets: &[Vec<u32>], reading: Reading, draws: u64) -> Vec<Estimate> {
    let sets = Sets::from_iter(sets.to_vec());
    let random = &RandomSets::new(ranking.len(), sets.largest(), draws, 0);
    let settings = Settings { reading, random, flip: false };
    test(&Context::new(Level::new()), ranking, &sets, &settings).unwrap()
}

/// The share of all sets of three whose peak is as high as that of `places`.
fn share_of_all_triples(ranking: &Ranking, places: &[u32]) -> f64 {
    let (genes, least) = (ranking.len() as u32, ranking.score(places, Reading::Peak) - 1e-9);
    let triples = (0..genes).flat_map(|c| (0..c).flat_map(move |b| (0..b).map(move |a| [a, b, c])));
    let reaching = triples.clone().filter(|set| ranking.score(set, Reading::Peak) >= least);
    reaching.count() as f64 / triples.count() as f64
}

fn assert_near(found: &Estimate, exact: f64) {
    let error = (found.log_p - libm::log(exact)).abs();
    assert!(error <= 4.0 * found.log_error + 1e-3, "{found:?} is not {exact}");
}

#[test]
fn counted_sampled_and_exact_tails_match_every_triple() {
    for power in [0.0, 1.0, 2.0] {
        let ranking = normal_ranking(80, power);
        let sets = [vec![9, 25, 60], vec![2, 6, 30], vec![0, 3, 5], vec![0, 1, 2]];
        for (places, found) in sets.iter().zip(estimates(&ranking, &sets, Reading::Peak, 1000)) {
            assert_near(&found, share_of_all_triples(&ranking, places));
        }
    }
}

#[test]
fn a_tail_from_the_grid_matches_a_long_count() {
    // So many sets are worth a grid.
    let sets = vec![(0..30).map(|i| i * i + 20).collect(); 10];
    let ranking = normal_ranking(2000, 1.0);
    let counted = estimates(&ranking, &sets[..1], Reading::Peak, 1_000_000)[0];
    let sampled = estimates(&ranking, &sets, Reading::Peak, 100)[0];
    assert!(counted.log_p < libm::log(0.001) && !sampled.is_bound);
    assert_near(&sampled, libm::exp(counted.log_p));
}

#[test]
fn a_tail_of_its_own_depends_on_no_other_set() {
    let (ranking, strong) = (normal_ranking(2000, 1.0), Vec::from_iter((0..400).step_by(10)));
    let others = [strong.clone(), (5..2000).step_by(9).collect(), (0..15).collect()];
    let [alone, among] =
        [&[strong][..], &others].map(|sets| estimates(&ranking, sets, Reading::Farthest, 500)[0]);
    assert_eq!(alone.log_p, among.log_p);
}

#[test]
fn random_sets_too_large_to_keep_count_alike() {
    let ranking = normal_ranking(70_000, 1.0);
    let sets = Sets::from_iter([(5..70_000).step_by(3000), (900..70_000).step_by(700)]);
    let [kept, fresh] = [sets.largest(), 66_000].map(|size| {
        let random = &RandomSets::new(ranking.len(), size, 70, 0);
        let settings = Settings { reading: Reading::Farthest, random, flip: false };
        let found = test(&Context::new(Level::new()), &ranking, &sets, &settings).unwrap();
        Vec::from_iter(found.iter().map(|set| (set.log_p, set.null_size)))
    });
    assert_eq!(kept, fresh);
}

#[test]
fn bins_cover_the_ranking_and_keep_its_weight() {
    let ranking = normal_ranking(5000, 1.0);
    let bins = Bins::new(&ranking).cut_at([777]);
    assert!(bins.iter().any(|bin| bin.start == 777));
    assert_eq!(bins.iter().map(|bin| bin.len).sum::<usize>(), 5000);
    let total: f64 = bins.iter().map(|bin| bin.weight * bin.len as f64).sum();
    assert!((total / ranking.weights().iter().sum::<f64>() - 1.0).abs() < 1e-12);
}

#[test]
fn members_come_out_in_order_and_once() {
    let mut members = Members::new(10_000);
    let are_new = [9999, 64, 0, 4096, 64, 63].map(|place| members.insert(place));
    assert_eq!(are_new, [true, true, true, true, false, true]);
    assert_eq!(members.take(), [0, 63, 64, 4096, 9999]);
    assert!(members.take().is_empty());
}
