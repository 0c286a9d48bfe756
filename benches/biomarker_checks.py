"""Whether validation keeps its promises. It prints the figures in docs/biomarkers.md."""

import os
import warnings
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

import setwise as sw

RUNS, HALVINGS = 100, 20
SAMPLES = [f"s{n}" for n in range(60)]
LABELS = pd.Series(["a"] * 30 + ["b"] * 30, SAMPLES)
PATIENTS = pd.Series(np.arange(60) // 3, SAMPLES, name="patient")
BATCH = pd.Series(list("x" * 24 + "y" * 6 + "x" * 6 + "y" * 24), SAMPLES, name="batch")


def noise(seed: int, copies: int = 1) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    values = np.repeat(random.normal(size=(200, 60 // copies)), copies, axis=1)
    values += 0.2 * random.normal(size=values.shape)
    return pd.DataFrame(values, [f"G{n}" for n in range(200)], SAMPLES)


def on_noise() -> None:
    shift = 3 * (BATCH == "x")
    cases = {
        "Independent samples": (1, 0, {}),
        "Triplicates": (3, 0, {}),
        "Triplicates, with `blocks`": (3, 0, {"blocks": PATIENTS}),
        "A batch that follows the labels": (1, shift, {}),
        "That batch, in `covariates`": (1, shift, {"covariates": BATCH}),
    }
    print("| Noise | Balanced accuracy | p < 0.05 | The AUC's interval is above 0.5 |")
    for name, (copies, added, options) in cases.items():
        options = {
            "rank_by": "t",
            "permutations": 40,
            "random_sets": 1,
            "fixed_draws": True,
            **options,
        }
        runs = [
            sw.validate_biomarkers(noise(seed, copies) + added, LABELS, seed=seed, **options)
            for seed in range(RUNS)
        ]
        rows = [
            (run.balanced_accuracy, run.p_value < 0.05, run.auc_interval[0] > 0.5) for run in runs
        ]
        print(f"| {name} |", *(f"{mean:.0%} |" for mean in np.mean(rows, axis=0)), flush=True)


def on_halves(folder: Path) -> None:
    expression = sw.read_expression(folder / "bcrabl.gct.gz")
    labels = sw.read_samples(folder / "samples.tsv")["group"]
    rows = []
    for seed in range(HALVINGS):
        train = labels.groupby(labels).sample(frac=0.5, random_state=seed)
        test = labels.drop(train.index)
        result = sw.validate_biomarkers(expression[train.index], train, permutations=1)
        predicted = result.predict(expression[test.index])
        positive, scores = test == result.settings.contrast[0], predicted["score"]
        auc = np.mean(scores[positive].to_numpy()[:, None] > scores[~positive].to_numpy())
        right = (predicted["predicted"] == test).groupby(test).mean().mean()
        low, high = result.auc_interval
        rows.append((result.balanced_accuracy, right, result.auc, auc, low <= auc <= high))
    names = ["promised", "reached", "promised AUC", "reached AUC", "AUC within the interval"]
    print(pd.DataFrame(rows, columns=names).astype(float).agg(["mean", "std"]).round(3).to_string())


def across_cohorts(folder: Path) -> None:
    """Each study's panel in every other study of its disease that shares no subjects."""
    studies = pd.read_csv(folder / "studies.tsv", sep="\t", index_col=0)
    diseases = studies["disease"].str.lower().replace({"prad": "prostate cancer", "lusc": "luad"})
    rows = []
    for names in permutations(studies.index, 2):
        if diseases[list(names)].nunique() > 1 or names[0][:7] == names[1][:7]:
            continue
        train, test = (sw.read_expression(folder / f"{name}.tsv.gz") for name in names)
        known, wanted = (sw.read_samples(folder / f"{name}.samples.tsv") for name in names)
        shared = train.index.intersection(test.index)
        options = {"candidates": shared, "permutations": 1, "random_sets": 1}
        if studies.at[names[0], "paired"]:
            options["blocks"] = known["block"]
        for ranking in "srvs", "t":
            result = sw.validate_biomarkers(train, known["group"], rank_by=ranking, **options)
            try:
                found = result.evaluate(test, wanted["group"], standardise=True)
            except sw.InputError as error:
                print(*names, error)
                continue
            figures = result.auc, found.auc, found.balanced_accuracy
            rows.append((" to ".join(names), ranking, *figures, result.panel["frequency"].mean()))
    columns = ["pair", "ranking", "promised AUC", "AUC", "balanced accuracy", "frequency"]
    table = pd.DataFrame(rows, columns=columns).set_index(["pair", "ranking"]).unstack()
    print(table.round(2).to_string(), table.mean().round(3), sep="\n")


if __name__ == "__main__":
    on_noise()
    if data := os.environ.get("SETWISE_DATA"):
        on_halves(Path(data) / "bcrabl")
        warnings.simplefilter("ignore", sw.SetwiseWarning)
        across_cohorts(Path(data) / "benchmark")
