"""The false-positive rate and the power of four tests, on real data.

Each repeat draws two groups from the 42 BCR/ABL-negative samples, so that their labels mean
nothing, and tests the 50 hallmarks. It then raises a third of one hallmark's genes by one
standard deviation in the first group, and tests that set.
"""

import warnings

import numpy as np
import pandas as pd

import inputs
import setwise as sw

REPEATS = 300


def p_values(expression, sets, seed):
    labels = np.repeat(["a", "b"], expression.shape[1] // 2)
    rotated = sw.gsea(expression, labels, sets, null="rotation", metric="moderated_t", seed=seed)
    top = rotated.ranking.abs().nlargest(300).index
    results = {
        "Label permutation": sw.gsea(expression, labels, sets, seed=seed),
        "Rotation, moderated t": rotated,
        "Preranked by moderated t": sw.prerank(rotated.ranking, sets, seed=seed),
        "Over-representation of the top 300": sw.ora(top, sets, background=expression.index),
    }
    return pd.DataFrame({name: result.table["p_value"] for name, result in results.items()})


def main():
    warnings.simplefilter("ignore")
    negative = inputs.bcrabl().loc[:, (sw.read_labels(inputs.BCRABL_CLS) == "NEG").to_numpy()]
    sets, columns = sw.read_gene_sets(inputs.HALLMARKS).restrict(negative.index), {}
    for side in (3, 6, 20):
        false, found = [], []
        for repeat in range(REPEATS):
            expression = negative.sample(2 * side, axis=1, random_state=repeat)
            false.append((p_values(expression, sets, repeat) < 0.05).mean())
            name = list(sets)[repeat % len(sets)]
            raised = list(np.random.default_rng(repeat).permutation(sets[name])[::3])
            shift = negative.loc[raised].std(axis=1).to_numpy()[:, None]
            expression.loc[raised, expression.columns[:side]] += shift
            found.append(p_values(expression, sets.filter(names=[name]), repeat).iloc[0] < 0.05)
        columns[f"False, {side} a side"] = pd.DataFrame(false).mean()
        columns[f"Power, {side}"] = pd.DataFrame(found).mean()
    print("| Test |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for test, row in pd.DataFrame(columns).iterrows():
        print(f"| {test} |", " | ".join(f"{share:.1%}" for share in row), "|")


if __name__ == "__main__":
    main()
