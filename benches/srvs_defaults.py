"""How many of eight planted genes each ranking has in its top 16, and how well two seeds agree.

The genes lie in modules of ten that correlate at 0.5. Each planted gene is in its own module, and
the classes follow the planted genes' sum, with noise.
"""

import warnings

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind
from sklearn.linear_model import LassoCV

import setwise as sw

SHAPES = [(80, 118), (500, 80), (3000, 80), (3000, 200)]
REPEATS, PLANTED, TOP = 30, np.arange(0, 80, 10), 16
SETTINGS = [
    *({"genes_per_window": count} for count in (1, 5, 20)),
    {"residual": 0.6},
    {"tolerance": 0.02},
    {"window": 20},
    {"solver": "homotopy"},
]


def simulate(genes, samples, random):
    modules = np.repeat(random.normal(size=(genes // 10, samples)), 10, axis=0)
    values = (modules + random.normal(size=(genes, samples))) / np.sqrt(2)
    risk = values[PLANTED].sum(axis=0) + random.normal(0, 1, samples)
    return pd.DataFrame(values, [f"G{n}" for n in range(genes)]), risk > np.median(risk)


def rankings(frame, cases):
    """By method: the scores of the genes, and those of another seed."""
    values = frame.to_numpy()
    t = np.abs(ttest_ind(values[:, cases], values[:, ~cases], axis=1).statistic)
    # Genes that the lasso leaves at 0 follow in the order of t.
    lasso = np.abs(LassoCV(cv=5, eps=0.02, tol=1e-3).fit(values.T, cases).coef_) + 1e-12 * t
    yield from {"t-test": [t, t], "lasso, cross-validated": [lasso, lasso]}.items()
    for settings in [{}, *SETTINGS]:
        runs = (sw.srvs(frame, cases.tolist(), seed=seed, **settings) for seed in (0, 1))
        name = ", ".join(f"`{option}={value!r}`" for option, value in settings.items())
        yield f"SRVS, {name or 'defaults'}", [run.table["score"][frame.index] for run in runs]


def main():
    warnings.simplefilter("ignore")
    rows = []
    for genes, samples in SHAPES:
        for repeat in range(REPEATS):
            for method, scores in rankings(
                *simulate(genes, samples, np.random.default_rng(repeat))
            ):
                first, second = (set(np.argsort(-np.asarray(score))[:TOP]) for score in scores)
                rows.append(
                    (method, f"{genes:,} × {samples}", len(first & {*PLANTED}), len(first & second))
                )
    runs = pd.DataFrame(rows, columns=["method", "shape", "found", "shared"])
    table = runs.pivot_table("found", "method", "shape", sort=False)
    table["Seeds share"] = runs.groupby("method")["shared"].mean()
    print("| Ranking |", " | ".join(table.columns), "|\n" + "|---" * (table.shape[1] + 1) + "|")
    for method, row in table.iterrows():
        print(f"| {method} |", " | ".join(f"{value:.1f}" for value in row), "|")


if __name__ == "__main__":
    main()
