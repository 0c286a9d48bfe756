import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import made_up
import setwise as sw

LABELS = made_up.classes(16, 102)


def test_the_curve_matches_scikit_learn():
    expression, labels = made_up.noise(8, 30), made_up.classes(12, 18)
    expression.iloc[1::2, :12] += 0.7
    table = sw.validate_biomarkers(
        expression, labels, rank_by=made_up.genes(8), folds="loo", permutations=20
    ).table
    for count, row in table.iterrows():
        classifier = make_pipeline(StandardScaler(), NearestCentroid())
        right = (
            cross_val_predict(classifier, expression[:count].T, labels, cv=LeaveOneOut()) == labels
        )
        assert row.tolist() == pytest.approx([right.mean(), right.groupby(labels).mean().mean()])


def test_genes_are_ranked_without_the_sample_that_is_tested():
    expression, labels = made_up.noise(60, 24), made_up.classes(12, 12)
    table = sw.validate_biomarkers(
        expression, labels, rank_by="t", folds="loo", permutations=20
    ).table
    right = []
    for sample in labels.index:
        a, b = (expression[labels.index[labels == side].difference([sample])] for side in "ab")
        best = np.abs(stats.ttest_ind(a, b, axis=1).statistic).argmax()
        gap_a, gap_b = (
            abs(expression[sample].iloc[best] - side.iloc[best].mean()) for side in (a, b)
        )
        right.append((gap_a < gap_b) == (labels[sample] == "a"))
    assert table.at[1, "accuracy"] == pytest.approx(np.mean(right))


def test_noise_is_at_chance_by_default():
    settings = {"permutations": 19, "random_sets": 1, "repeats": 2}
    runs = [
        sw.validate_biomarkers(made_up.noise(77, 118, n), LABELS, seed=n, **settings)
        for n in range(40)
    ]
    assert np.mean([run.balanced_accuracy for run in runs]) == pytest.approx(0.5, abs=0.03)
    assert np.mean([run.p_value <= 0.05 for run in runs]) < 0.12
    assert runs[0].majority_accuracy == pytest.approx(102 / 118)


def test_the_published_protocol_succeeds_on_noise_and_warns():
    with pytest.warns(sw.SetwiseWarning, match="optimistic"):
        result = sw.validate_biomarkers(made_up.noise(77, 118), LABELS, protocol="published")
    assert result.accuracy > 0.75
    assert result.p_value < 0.05


def test_planted_genes_classify_and_rankings_are_compared():
    expression = made_up.noise(77, 118)
    expression.iloc[:4, :16] += 2
    rankings = {"srvs": "srvs", "useless": made_up.genes(77)[10:]}
    result = sw.validate_biomarkers(expression, LABELS, rank_by=rankings, permutations=40)
    assert result.balanced_accuracy > 0.85
    assert result.p_value == 1 / 41
    assert set(result.genes[:2]) < set(made_up.genes(4))
    assert result.comparison.at["useless", "p_value"] > 0.05
    made_up.assert_same(
        sw.validate_biomarkers(expression, LABELS, rank_by=rankings, permutations=40, threads=1),
        result,
    )


def test_a_class_too_small_is_refused():
    with pytest.raises(sw.InputError, match="needs at least 3"):
        sw.validate_biomarkers(made_up.noise(20, 12), made_up.classes(2, 10))
