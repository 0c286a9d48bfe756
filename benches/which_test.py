"""False calls, power and the rank of the known pathway, on the studies of the benchmark folder.

    python benches/which_test.py [REPEATS]

Each study is judged with an atlas that was built without its tissue. A null split draws two groups
from a study's larger class, so that their labels mean nothing.
"""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import numpy as np
import pandas as pd
from scipy import stats
from threadpoolctl import threadpool_limits

import inputs
import setwise as sw
from setwise.annotation import atlas
from setwise.data.loadings import Loadings
from setwise.data.sets import membership

sys.path.append(str(inputs.ROOT / "scripts"))
import build_atlas

FOLDER = inputs.DATA / "benchmark"
#: GO has a hundred times the sets, so it gets this share of the hallmarks' repeats.
GO_SHARE = 0.25
#: The starts of the names of each tissue's studies, in the benchmark and in the atlas.
TISSUES = {
    "brain": "GSE1297 GSE16759 GSE19728 GSE21354 GSE5281 gtex_brain",
    "blood": "GSE14924 GSE30153 GSE8762 montgomery pickrell tb_hiv newborn_blood whole_blood",
    "muscle": "GSE19420 gtex_muscle",
    "pancreas": "GSE22780",
    "ovary": "GSE38666 ovary",
    "prostate": "GSE6956 PRAD prostate",
    "womb": "GSE7305 UCEC",
    "bladder": "BLCA bladder",
    "head and neck": "HNSC squamous",
    "liver": "LIHC",
    "lung": "LUAD LUSC lung",
    "stomach": "STAD",
}


@cache
def noises():
    return dict(build_atlas.studies_in(inputs.DATA))


def use_atlas_without(tissue):
    prefixes = tuple(TISSUES[tissue].split())
    table = build_atlas.summarised(
        v for name, v in noises().items() if not name.startswith(prefixes)
    )
    values = np.rint(table.to_numpy(np.float32) * atlas.STEPS) / atlas.STEPS
    atlas.stored = lambda: (table.index.to_numpy(), Loadings(values, np.arange(len(table))))


def camera(result):
    """limma's camera with its default correlation of 0.01, on the same moderated t."""
    genes, sets = result.genes.loc[result.ranking.index], result.sets.indexed
    z = np.copysign(stats.norm.isf(genes["p_value"] / 2), genes["t"]).to_numpy()
    size, total = sets.sizes, len(z)
    shift = (membership(sets.members, total) @ z / size - z.mean()) * total / (total - size)
    pooled = ((total - 1) * z.var(ddof=1) - shift**2 * size * (total - size) / total) / (total - 2)
    t = shift / np.sqrt(pooled * ((1 + (size - 1) * 0.01) / size + 1 / (total - size)))
    return pd.Series(2 * stats.t.sf(np.abs(t), total - 2), sets.names)


def all_tests(expression, labels, sets, blocks=None):
    """By test, its p-values from the strongest down, and its number of discoveries."""
    shared = {"blocks": blocks, "threads": 1, "id_map": "none"}
    plain = sw.enrich(expression, labels, sets, **shared)
    ranked = sw.prerank(plain.genes, sets, threads=1, id_map="none").table
    permuted = sw.gsea(expression, labels, sets, **shared).table
    p_values = {
        "`enrich`": plain.table["p_value"],
        "`enrich`, mixed": sw.enrich(expression, labels, sets, alternative="mixed", **shared).table[
            "p_value"
        ],
        "`prerank`": ranked["p_value"],
        "fgsea's method": ranked["p_independent"].sort_values(),
        "camera": camera(plain).sort_values(),
        "`gsea`": permuted["p_value"].sort_values(kind="stable"),
    }
    found = {name: (stats.false_discovery_control(p) < 0.05).sum() for name, p in p_values.items()}
    found["`gsea`"] = (permuted["fdr"] < 0.05).sum()
    return {name: (p_values[name], found[name]) for name in p_values}


def null_splits(expression, samples, collections, kind, repeats):
    for name, sets in collections.items():
        count = repeats if name == "hallmarks" else max(round(repeats * GO_SHARE), 1)
        for side in (side for side in (3, 6) if 2 * side <= len(samples)):
            for repeat in range(count):
                chosen = np.random.default_rng([repeat, side, len(expression)]).permutation(samples)
                labels = np.repeat(["a", "b"], side)
                for test, (p, found) in all_tests(
                    expression[chosen[: 2 * side]], labels, sets
                ).items():
                    yield {
                        "test": test,
                        "sets": name,
                        "data": kind,
                        "side": side,
                        "p < 0.05": (p < 0.05).mean(),
                        "p < 0.001": (p < 0.001).mean(),
                        "A discovery": found > 0,
                    }


def judge_tissue(tissue, repeats):
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    hallmarks, kegg = sw.collection("hallmark"), sw.read_gene_sets(FOLDER / "kegg_2016.gmt")
    collections = {"hallmarks": hallmarks, "GO": sw.collection("go_bp")}
    if tissue == "yeast":
        return judge_yeast(repeats), []
    use_atlas_without(tissue)
    nulls, real = [], []
    for study in pd.read_csv(FOLDER / "studies.tsv", sep="\t").itertuples():
        if not study.study.startswith(tuple(TISSUES[tissue].split())):
            continue
        expression = sw.read_expression(FOLDER / f"{study.study}.tsv.gz")
        sheet = sw.read_samples(FOLDER / f"{study.study}.samples.tsv")
        larger = sheet.index[sheet["group"] == sheet["group"].mode()[0]]
        nulls += null_splits(expression, larger, collections, study.kind, repeats)
        sets = hallmarks if study.kind == "counts" else kegg
        blocks = sheet["block"] if study.paired else None
        for test, (p, found) in all_tests(expression, sheet["group"], sets, blocks).items():
            if study.kind == "counts":
                real.append({"test": test, "found": found})
            elif isinstance(study.target, str):
                real.append({"test": test, "rank": p.rank(pct=True)[study.target]})
    return nulls, real


def judge_yeast(repeats):
    """No atlas knows yeast. Its sets are of genes that move together in the other strain."""
    counts = sw.read_expression(inputs.DATA / "rnaseq/yeast_counts.tsv.gz")
    sheet = sw.read_samples(inputs.DATA / "rnaseq/yeast_samples.tsv")
    mutant, wild = (sheet.index[sheet["group"] == group] for group in ("Snf2", "WT"))
    sets = {"hallmarks": sw.atlas_sets(counts[mutant], grid=(8, 8))}
    rows = null_splits(counts, wild, sets, "yeast", 8 * repeats)
    return [row | {"sets": "clusters"} for row in rows]


def show(table, formats):
    print(f"| {' | '.join([*table.index.names, *table.columns])} |")
    print("|---" * (table.index.nlevels + table.shape[1]) + "|")
    for key, row in table.iterrows():
        cells = [*np.atleast_1d(key), *map(str.format, formats, row)]
        print(f"| {' | '.join(map(str, cells))} |")
    print()


def main(repeats=8):
    tissues = [*TISSUES, "yeast"]
    with ProcessPoolExecutor() as pool:
        parts = list(pool.map(judge_tissue, tissues, [int(repeats)] * len(tissues)))
    nulls, real = (pd.DataFrame([row for part in parts for row in part[i]]) for i in (0, 1))
    shares, formats = ["p < 0.05", "p < 0.001", "A discovery"], ["{:.1%}", "{:.2%}", "{:.1%}"]
    human = nulls[nulls["data"] != "yeast"].groupby("test", sort=False)[shares].mean()
    by_test = real.groupby("test")
    human["Fewest found"], human["Most found"] = by_test["found"].min(), by_test["found"].max()
    human["Known pathway"] = by_test["rank"].median()
    show(human, [*formats, "{:.0f}", "{:.0f}", "{:.1%}"])
    ours = nulls[nulls["test"].str.contains("enrich|prerank")]
    of_humans = ours[ours["data"] != "yeast"]
    for cases in (ours.groupby(["test", "sets", "data"]), of_humans.groupby(["test", "side"])):
        show(cases[shares].mean().assign(Splits=cases.size()), [*formats, "{:.0f}"])


if __name__ == "__main__":
    main(*sys.argv[1:])
