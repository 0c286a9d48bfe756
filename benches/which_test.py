"""False calls and power of each test of sets: the tables of docs/which-test.md.

    python benches/which_test.py [PART...] [--repeats 8] [--seed 1]

The method's constants were tuned with seed 0, and on every other study of the small experiments.
Each part's rows are kept in target/benches. The tools' tables need R, with DESeq2 and edgeR.
"""

import argparse
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import inputs
import measures
import trials

RATES = ["p < 0.05", "p < 0.001", "A discovery"]
OURS = ["`enrich`", "`prerank`", "`ora`"]
#: Counted once, with the tests as they were before they were tuned on these studies.
FGSEAS_DISCOVERIES = inputs.ROOT / "benches/fgsea_discoveries.tsv"
LEAST_CHANGED = 100


def _rows_of(measure, source):
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    trials.use_atlas_for(source)
    return list(measure(source))


def measured(name, measure, sources):
    with ProcessPoolExecutor() as pool:
        parts = pool.map(partial(_rows_of, measure), sources)
        rows = pd.DataFrame([row for part in parts for row in part])
    rows.to_csv(inputs.MADE / f"{name}.tsv", sep="\t", index=False)
    return rows


def show(table):
    table = table.fillna("").reset_index()
    lines = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    print(*(f"| {' | '.join(map(str, line))} |" for line in lines), "", sep="\n", flush=True)


def with_errors(rows, by):
    """Percentages, each with its standard error over the trials."""
    groups = rows.groupby(by, sort=False)[RATES]
    means, errors = groups.mean() * 100, groups.sem() * 100
    digits = dict(zip(RATES, (1, 2, 1), strict=True))
    cells = {
        rate: [f"{m:.{n}f} ± {e:.{n}f}" for m, e in zip(means[rate], errors[rate], strict=True)]
        for rate, n in digits.items()
    }
    return pd.DataFrame(cells, means.index).assign(Trials=groups.size())


def false_calls(repeats, seed):
    measure = partial(measures.false_calls, repeats=repeats, seed=seed)
    rows = measured("false_calls", measure, trials.catalogue(trials.LARGE).index)
    show(with_errors(rows, ["signal", "test", "sets"]).sort_index())


def species(repeats, seed):
    measure = partial(measures.false_calls, repeats=repeats, seed=seed)
    rows = measured("species", measure, trials.OTHER_SPECIES)
    ours = rows[rows["test"].isin(OURS)]
    show(with_errors(ours, ["signal", "test", "species", "sets"]).sort_index())


def weighted(repeats, seed):
    sources = [
        name for folder in (trials.LARGE, trials.SMALL) for name in trials.catalogue(folder).index
    ]
    rows = measured(
        "weighted", partial(measures.weighted_sets, repeats=repeats, seed=seed), sources
    )
    is_real = rows["signal"] == "real"
    show(with_errors(rows[~is_real], ["signal", "test"]))
    show(rows[is_real].groupby("test")[["kept"]].median().map("{:.0%}".format))


def cells(*_):
    show(with_errors(measured("cells", measures.cells_by_donor, ["hallmark", "go_bp"]), ["sets"]))


def tables(repeats, seed):
    large = trials.catalogue(trials.LARGE)
    measure = partial(measures.false_calls_in_tables, repeats=repeats, seed=seed)
    rows = measured("tables", measure, large.index[large["kind"] == "counts"])
    if len(rows):
        show(
            with_errors(
                rows[rows["test"].isin(OURS)], ["signal", "test", "tool", "sets"]
            ).sort_index()
        )


def small(*_):
    studies = trials.catalogue(trials.SMALL).index
    rows = measured("small", measures.small_experiment, studies)
    fgseas = pd.read_csv(FGSEAS_DISCOVERIES, sep="\t", index_col=0).stack()
    before = fgseas[list(zip(rows["study"], rows["sets"], strict=True))].replace(0, np.nan)
    rows["Kept"], rows["The same sets"] = (rows[n] / before.to_numpy() for n in ("found", "shared"))
    for part in (rows, rows[~rows["study"].isin(studies[::2])]):
        by_test = part.groupby(["test", "sets"], sort=False)
        table = by_test[["Kept", "The same sets"]].median().map("{:.0%}".format)
        table["None found"] = by_test["found"].agg(
            lambda found: f"{(found == 0).sum()} of {len(found)}"
        )
        clear = part[(part["changed"] >= LEAST_CHANGED) & (part["sets"] == "hallmarks")]
        expected = clear.groupby(["test", "sets"])
        table["Expected"] = expected["expected"].agg(
            lambda is_found: f"{is_found.sum()} of {len(is_found)}"
        )
        table["Its rank"] = expected["rank"].median().map("{:.0%}".format)
        show(table)


def seeds(*_):
    rows = measured("seeds", measures.seeds_agree, trials.catalogue(trials.SMALL).index)
    show(rows.groupby("sets")["agreement"].agg(["min", "median"]).map("{:.0%}".format))


def replication(repeats, seed):
    large = trials.catalogue(trials.LARGE)
    measure = partial(measures.replication, repeats=repeats, seed=seed)
    rows = measured("replication", measure, ["yeast", *large.index[large["kind"] == "counts"]])
    trial = ["study", "repeat", "sets"]
    fgseas = rows[rows["test"] == "fgsea's method"].set_index(trial)["found"].replace(0, np.nan)
    rows["kept"] = rows["found"] / rows.join(fgseas.rename("of"), trial)["of"]
    groups = rows.groupby(["species", "sets", "test"], sort=False)
    table = {
        "Kept": groups["kept"].median(),
        "Wrong sign": groups["wrong"].sum() / groups["found"].sum(),
    }
    show(pd.DataFrame(table).map("{:.1%}".format))


def large(*_):
    rows = measured("large", measures.large_study, trials.catalogue(trials.LARGE).index)
    table = rows.groupby("test", sort=False)["found"].agg(["min", "max"]).astype(int)
    show(table.join(rows.pivot_table("rank", "test", "kind", "median").map("{:.1%}".format)))


PARTS = {
    part.__name__: part
    for part in (false_calls, species, weighted, cells, tables, small, seeds, replication, large)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--repeats", type=int, default=8)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for tissue in trials.TISSUES:
        trials.atlas_file(tissue)
    for name in arguments.parts:
        PARTS[name](arguments.repeats, arguments.seed)
