"""Each default p-value, FDR and FWER, on made-up studies with no signal.

    python tests/levels.py [REPEATS]

prints the table of docs/which-test.md. test_levels.py runs a few repeats of the same.
"""

import os
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

import made_up
import setwise as sw

PROTEINS = Path(os.environ.get("SETWISE_DATA", "")) / "proteins/proteinGroups.txt.gz"


def halves(samples):
    return ["a", "b"] * (samples // 2)


def low_counts(seed):
    """Most genes have hardly a read, and one class is sequenced deeper."""
    noise, sets = made_up.modules(seed, samples=12)
    random = np.random.default_rng([seed, 1])
    levels = np.r_[random.normal(4, 1.5, 600), random.normal(-1, 2.5, 600)][:, None]
    means = np.exp(levels + 0.3 * (noise.to_numpy() - 8)) * np.tile([1, 2.5], 6)
    return pd.DataFrame(random.poisson(means), noise.index, noise.columns), halves(12), sets


@cache
def gaps_of_proteins():
    """Those of a real study of four classes of three, if it is at hand, or else the like."""
    if PROTEINS.exists():
        return sw.read_expression(PROTEINS).isna().to_numpy()
    random = np.random.default_rng(0)
    by_class = random.normal(0, 2, (3000, 1)) + random.normal(0, 1, (3000, 4)) - 0.4
    return np.repeat(by_class, 3, axis=1) + random.normal(0, 0.7, (3000, 12)) > 0


def missing_values(seed):
    noise, sets = made_up.modules(seed, samples=12)
    gaps = np.random.default_rng([seed, 1]).permutation(gaps_of_proteins())[: len(noise)]
    return noise.mask(gaps), list("aaaaaabbbbbb"), sets


def unequal_groups(seed):
    """Eight samples have twice the deviation of the other 34."""
    noise, sets = made_up.modules(seed, samples=42)
    return (noise - 8) * np.repeat([2, 1], [8, 34]) + 8, ["a"] * 8 + ["b"] * 34, sets


def three_a_side(seed):
    noise, sets = made_up.modules(seed, samples=6)
    deviations = np.sqrt(4 / np.random.default_rng([seed, 1]).chisquare(4, (len(noise), 1)))
    return (noise - 8) * deviations + 8, halves(6), sets


STUDIES = {
    "Counts, mostly low": low_counts,
    "Missing values": missing_values,
    "8 against 34": unequal_groups,
    "3 against 3": three_a_side,
}
TESTS = {
    "`enrich`": sw.enrich,
    "`enrich`, mixed": partial(sw.enrich, alternative="mixed"),
    "`gsea`": sw.gsea,
    "`gsea`, rotation": partial(sw.gsea, null="rotation"),
    "`max_es`": partial(sw.max_es, contrast=("a", "b")),
    "`rank_genes`": lambda x, y, _, **options: sw.rank_genes(x, y, **options),
    "`rank_genes`, rotation": lambda x, y, _, **options: sw.rank_genes(
        x, y, null="rotation", **options
    ),
}
#: Three a side can be labelled in too few ways for a permutation to reach 0.05.
CASES = [
    (study, test)
    for test in TESTS
    for study in STUDIES
    if study != "3 against 3" or "enrich" in test or "rotation" in test
]


def levels(study, test, repeats, permutations=400):
    """The share of rows with p < 0.05, and of studies with any row under it by FDR or FWER."""
    rows = []
    for seed in range(repeats):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", sw.SetwiseWarning)
            options = {"permutations": permutations, "seed": seed, "threads": 1}
            table = TESTS[test](*STUDIES[study](seed), **options).table
        called = table.filter(["p_value", "fdr", "p_adjusted", "fwer"]) < 0.05
        fdr = called.get("fdr", called.get("p_adjusted", pd.Series([np.nan])))
        fwer = called.get("fwer", pd.Series([np.nan]))
        rows.append({"p": called["p_value"].mean(), "FDR": fdr.max(), "FWER": fwer.max()})
    return pd.DataFrame(rows, dtype=float).mean()


def main(repeats=400):
    with ProcessPoolExecutor() as pool:
        shares = pool.map(partial(levels, repeats=int(repeats)), *zip(*CASES, strict=True))
        found = dict(zip(CASES, shares, strict=True))
    print(f"| Test | {' | '.join(STUDIES)} |\n{'|---' * (len(STUDIES) + 1)}|")
    for test in TESTS:
        cells = (
            " / ".join(f"{100 * share:.1f}" for share in found.get((study, test), [np.nan]))
            for study in STUDIES
        )
        print(f"| {test} | {' | '.join(cells).replace('nan', '–')} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
