"""Held-out predictions, and the panel on new samples."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import made_up
import setwise as sw
from setwise.cli.main import main

QUICK = {"rank_by": "t", "permutations": 20, "random_sets": 1, "fixed_draws": True}
LABELS = made_up.classes(18, 26)


def cohort(seed):
    expression = made_up.noise(60, 44, seed)
    expression.iloc[:6, :18] += 0.9
    return expression


@pytest.fixture(scope="module")
def trained():
    return sw.validate_biomarkers(cohort(0), LABELS, repeats=1, **QUICK)


def test_the_measures_match_scikit_learn_and_scipy(trained):
    held_out, measures = trained.predictions, trained.performance
    assert held_out["label"].to_dict() == LABELS.to_dict()
    assert trained.auc == pytest.approx(roc_auc_score(LABELS == "a", held_out["score"]))
    assert trained.auc_interval[0] < trained.auc < trained.auc_interval[1] <= 1
    for name, positive, size in [("sensitivity", "a", 18), ("specificity", "b", 26)]:
        rate = recall_score(held_out["label"], held_out["predicted"], pos_label=positive)
        interval = stats.binomtest(round(rate * size), size).proportion_ci(method="wilson")
        assert measures.loc[name].tolist() == pytest.approx([rate, *interval], abs=2e-4)
    assert measures["estimate"].iloc[1:].mean() == pytest.approx(trained.balanced_accuracy)


def test_a_saved_panel_predicts_as_scikit_learn_does(trained, tmp_path):
    genes, new = list(trained.genes), cohort(1)
    model = make_pipeline(StandardScaler(), NearestCentroid()).fit(cohort(0).loc[genes].T, LABELS)
    predicted = sw.load(trained.save(tmp_path, report=False)).predict(new.iloc[::-1])
    assert predicted["predicted"].tolist() == model.predict(new.loc[genes].T).tolist()
    centroids = trained.predict(cohort(0))["score"].groupby(LABELS).mean()
    assert centroids.to_dict() == pytest.approx({"a": 1, "b": -1})


def test_the_command_predicts(trained, tmp_path):
    cohort(1).to_csv(tmp_path / "new.tsv", sep="\t")
    saved = trained.save(tmp_path / "panel", report=False)
    words = ["predict", saved, tmp_path / "new.tsv", "--out", tmp_path / "classes.tsv"]
    assert CliRunner().invoke(main, list(map(str, words))).exit_code == 0
    scores = pd.read_csv(tmp_path / "classes.tsv", sep="\t")["score"]
    assert scores.tolist() == pytest.approx(trained.predict(cohort(1))["score"].tolist(), abs=1e-4)


@pytest.mark.parametrize("change", [lambda x: x + 5, lambda x: x * 0.301, lambda x: 2 ** (x + 3)])
def test_another_scale_is_refused_unless_standardised(trained, change):
    with pytest.raises(sw.InputError, match="standardise=True"):
        trained.predict(change(cohort(1)))
    scores = [trained.predict(own, standardise=True) for own in (cohort(1), change(cohort(1)))]
    made_up.assert_same(*(own.round(6) for own in scores))


def test_a_cohort_is_evaluated_as_by_scikit_learn(trained, tmp_path):
    genes, new = list(trained.genes), cohort(1) * 0.5 + 8
    scaled = [StandardScaler().fit_transform(own.loc[genes].T) for own in (cohort(0), new)]
    predicted = NearestCentroid().fit(scaled[0], LABELS).predict(scaled[1])
    result = sw.load(trained.evaluate(new, LABELS, standardise=True).save(tmp_path, report=False))
    assert result.predictions["predicted"].tolist() == predicted.tolist()
    assert result.balanced_accuracy == pytest.approx(balanced_accuracy_score(LABELS, predicted))
    assert result.auc == pytest.approx(roc_auc_score(LABELS == "a", result.predictions["score"]))
    assert result.table.eval("low < estimate < high").all()
    with pytest.warns(sw.SetwiseWarning, match="another scale"):
        assert trained.evaluate(new, LABELS).balanced_accuracy < result.balanced_accuracy
    with pytest.raises(sw.InputError, match="needs both"):
        trained.evaluate(new, LABELS.str.upper())


def test_training_samples_are_known_by_their_values(trained):
    mixed = cohort(1).assign(s3=cohort(0)["s30"], s40=cohort(0)["s2"])
    for new in mixed, (mixed * 0.301).round(2).iloc[::-1][:50]:
        with pytest.raises(sw.InputError, match=r"exclude=\['s3', 's40'\]"):
            trained.evaluate(new, LABELS, standardise=True)
    assert len(trained.evaluate(mixed, LABELS, exclude=["s3", "s40"]).predictions) == 42


def test_the_training_cohort_is_known_once_its_genes_are_standardised(trained):
    scaled = pd.DataFrame(stats.zscore(cohort(0), axis=1), cohort(0).index, LABELS.index)
    with pytest.raises(sw.InputError, match="all these samples"):
        trained.evaluate(scaled, LABELS, standardise=True)


def test_a_few_genes_counts_are_not_standardised(trained):
    with pytest.raises(sw.InputError, match="Pass every gene"):
        trained.predict(
            (2 ** cohort(1)).round().loc[list(trained.genes)], standardise=True, scale="counts"
        )


def test_scores_of_both_signs_are_taken_as_they_are():
    old, new = ((cohort(seed) - 8) * 1000 for seed in (0, 1))
    result = sw.validate_biomarkers(old, LABELS, scale="log", **QUICK)
    for standardise in False, True:
        told = result.predict(new, standardise=standardise, scale="log")
        made_up.assert_same(result.predict(new, standardise=standardise), told)


def test_a_panel_saved_earlier_is_evaluated_without_that_check():
    saved = sw.load(Path(__file__).parents[1] / "stored/formats_2_and_3/validation.setwise")
    expression, labels, _ = made_up.study()
    assert any("earlier release" in note for note in saved.evaluate(expression, labels).notes)


def test_a_few_missing_genes_are_tolerated():
    given = {**QUICK, "rank_by": made_up.genes(6)}
    result = sw.validate_biomarkers(cohort(0), LABELS, **given)
    with pytest.warns(sw.SetwiseWarning, match=f"lacks '{result.genes[-1]}'"):
        scores = result.predict(cohort(0).drop(result.genes[-1]))["score"]
    assert scores.groupby(LABELS).mean().to_dict() == pytest.approx({"a": 1, "b": -1})
    with pytest.raises(sw.InputError, match="lacks values for"):
        result.predict(cohort(1).drop(list(result.genes[:-1])))


def test_a_verdict_near_the_level_does_not_turn_on_the_seed():
    expression = made_up.noise(20, 44, 4)
    expression.iloc[:3, :18] += 0.55
    options = {"rank_by": "t", "random_sets": 1, "max_genes": 5}
    fixed, deep = (
        {
            sw.validate_biomarkers(
                expression, LABELS, seed=n, fixed_draws=is_fixed, **options
            ).p_value
            < 0.05
            for n in range(8)
        }
        for is_fixed in (True, False)
    )
    assert (len(fixed), len(deep)) == (2, 1)


def test_the_report_leads_with_the_panel(trained):
    assert trained.finding.startswith("The panel has")
    assert tuple(trained.summary().shown.index) == trained.genes
    assert list(trained.figures())[-1] == "accuracy"


def test_a_panel_without_its_classifier_is_refused():
    with pytest.raises(sw.InputError, match="without its classifier"):
        sw.load(Path(__file__).parents[1] / "stored/format_1/validation.setwise").predict(cohort(1))


def test_new_counts_are_normalised_against_the_training_cohort(tmp_path):
    random = np.random.default_rng(0)
    means = random.uniform(5, 400, (60, 1)) * 2 ** cohort(0).sub(cohort(0).mean(axis=1), axis=0)
    counts = (means * random.uniform(1, 4, 44)).round() + 1
    result = sw.validate_biomarkers(counts, LABELS, scale="counts", **QUICK)
    result = sw.load(result.save(tmp_path, report=False))
    scores = result.predict(counts, scale="counts")["score"]
    assert scores.groupby(LABELS).mean().to_dict() == pytest.approx({"a": 1, "b": -1})
    deeper = result.predict(7 * counts.iloc[:, [3]], scale="counts")
    assert deeper["score"].item() == pytest.approx(scores.iloc[3])
    with pytest.raises(sw.InputError, match="Pass every gene"):
        result.predict(counts[:5] + 100)


def test_new_samples_are_adjusted_as_the_training_ones_were(tmp_path):
    def sheet(seed):
        random = np.random.default_rng(seed)
        columns = {"age": random.normal(50, 9, 44), "sex": random.choice(["F", "M"], 44)}
        return pd.DataFrame(columns, LABELS.index)

    old, new = sheet(0), sheet(1)
    old_values, new_values = cohort(0) + old["age"] / 9, cohort(1) + new["age"] / 9
    result = sw.validate_biomarkers(old_values, LABELS, covariates=old, **QUICK)
    result, genes = sw.load(result.save(tmp_path, report=False)), list(result.genes)
    fit = LinearRegression().fit(pd.get_dummies(old), old_values.loc[genes].T)
    model = make_pipeline(StandardScaler(), NearestCentroid())
    model.fit(old_values.loc[genes].T - fit.predict(pd.get_dummies(old)), LABELS)
    expected = model.predict(new_values.loc[genes].T - fit.predict(pd.get_dummies(new)))
    predicted = result.predict(new_values, covariates=new.iloc[::-1])
    assert predicted["predicted"].tolist() == expected.tolist()
    with pytest.raises(sw.InputError, match="adjusts for 'age'"):
        result.predict(new_values)
    with pytest.raises(sw.InputError, match="cannot adjust for 'X'"):
        result.predict(new_values, covariates=new.assign(sex="X"))


def test_an_outside_ranking_has_its_caveat_in_the_finding(trained):
    given = sw.validate_biomarkers(cohort(0), LABELS, rank_by=made_up.genes(9), permutations=20)
    assert "made without these samples' labels" in given.finding
    assert "made without" not in trained.finding


def test_the_roc_curve_is_drawn(trained):
    curve = trained.plot(kind="roc").lines[0]
    x, y = curve.get_xdata(), curve.get_ydata()
    assert np.diff(x) @ (y[1:] + y[:-1]) / 2 == pytest.approx(trained.auc)


def test_half_of_bcrabl_classes_the_other_half_as_promised(bcrabl):
    expression, labels = bcrabl
    labels = pd.Series(list(labels), expression.columns)
    promised, reached = [], []
    for half in (0, 1):
        train = labels.groupby(labels).cumcount() % 2 == half
        result = sw.validate_biomarkers(expression.loc[:, train], labels[train], permutations=1)
        right = result.predict(expression.loc[:, ~train])["predicted"] == labels[~train]
        promised.append(result.balanced_accuracy)
        reached.append(right.groupby(labels).mean().mean())
    assert np.mean(reached) == pytest.approx(np.mean(promised), abs=0.1)
    assert np.mean(reached) > 0.7
