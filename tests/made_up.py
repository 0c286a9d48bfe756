"""Seeded data with known structure."""

import dataclasses

import numpy as np
import pandas as pd

import setwise as sw

HOSTILE = ["<script>alert(1)</script>", "../x", "$a$", "=1+1", '"quoted', "_x $\\bad{$ {{ 7*7 }}"]


def genes(count):
    return [f"G{number}" for number in range(count)]


def noise(rows, columns, seed=0):
    values = np.random.default_rng(seed).normal(8, 1, (rows, columns))
    return pd.DataFrame(values, genes(rows), [f"s{number}" for number in range(columns)])


def classes(first, second):
    return pd.Series(["a"] * first + ["b"] * second, [f"s{n}" for n in range(first + second)])


def random_sets(names, count, sizes=(15, 60), seed=0):
    random = np.random.default_rng(seed)
    picks = (random.choice(names, random.integers(*sizes), replace=False) for _ in range(count))
    return {f"set{number}": pick.tolist() for number, pick in enumerate(picks)}


def study(first=9, second=11, rows=400, seed=0):
    """The set "up" is higher in class a, and "down" lower."""
    expression = noise(rows, first + second, seed)
    expression.iloc[:20, :first] += 1.5
    expression.iloc[20:40, :first] -= 1.5
    sets = {"up": genes(20), "down": genes(40)[20:], **random_sets(genes(rows), 12, seed=seed)}
    return expression, classes(first, second), sets


def documents(count=400, seed=0):
    """Each 20 neighbouring genes share a topic."""
    random = np.random.default_rng(seed)

    def text(number):
        own = [f"topic{number // 20}-{word}" for word in random.integers(12, size=15)]
        common = [f"word{word}" for word in random.integers(300, size=random.integers(10, 60))]
        return "The " + " ".join(own + common) + "."

    return pd.Series(map(text, range(count)), genes(count))


def probes(seed=0):
    """Genes of a topic move together. Each has a good probe, and the first 40 a noisy one too."""
    random = np.random.default_rng(seed)
    good = noise(400, 30, seed) + 1.5 * np.repeat(random.normal(size=(20, 30)), 20, axis=0)
    array = pd.concat(
        [good.rename("{}_good".format), noise(40, 30, seed + 1).rename("{}_bad".format)]
    )
    return array, pd.Series(array.index.str.split("_").str[0], array.index)


def relations():
    rows = [
        ("asthma", "disease", f"G{n}", "gene", "marker", str(r))
        for n in range(60)
        for r in range(1 + n % 4)
    ]
    rows += [(f"G{n}", "gene", f"G{n + 3}", "gene", "binds", str(100 + n)) for n in range(50)]
    rows += [("aspirin", "chemical", f"G{n}", "gene", "inhibits", "7") for n in range(0, 40, 2)]
    return pd.DataFrame(
        rows, columns=["source", "source_type", "target", "target_type", "relation", "reference"]
    )


def modules(seed, samples, correlation=0.3):
    """Noise in which each of 15 sets of 40 genes moves together, and 600 other genes do not."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(1200, samples))
    shared = np.repeat(random.normal(size=(15, samples)), 40, axis=0)
    values[:600] = np.sqrt(1 - correlation) * values[:600] + np.sqrt(correlation) * shared
    names = genes(1200)
    sets = {f"m{number}": names[40 * number : 40 * (number + 1)] for number in range(15)}
    return pd.DataFrame(values + 8, names).add_prefix("s"), sets


def cells():
    """Six donors in two conditions. The first 20 genes rise in treated B cells alone."""
    from anndata import AnnData
    from scipy import sparse

    random, count = np.random.default_rng(0), 1200
    obs = pd.DataFrame(
        {
            "donor": random.choice([f"d{number}" for number in range(6)], count),
            "condition": random.choice(["ctrl", "stim"], count),
            "cell_type": random.choice(["B", "T", "rare"], count, p=[0.49, 0.49, 0.02]),
            "depth": random.uniform(0.5, 1.5, count),
        },
        [f"barcode{number}" for number in range(count)],
    )
    means = random.lognormal(-1, 0.3, (6, 300))[pd.factorize(obs["donor"])[0]]
    means[(obs["condition"] == "stim") & (obs["cell_type"] == "B"), :20] *= 3
    counts = sparse.csr_matrix(random.poisson(means * obs[["depth"]].to_numpy()), dtype=np.float32)
    umap = {"X_umap": random.normal(size=(count, 2))}
    return AnnData(counts, obs, pd.DataFrame(index=genes(300)), obsm=umap)


def results(model):
    """One result of each kind and shape, with hostile names among the strongest sets."""
    expression, labels, sets = study()
    sets |= {name: genes(18 + place) for place, name in enumerate(HOSTILE)}
    enriched = sw.gsea(expression, labels, sets, permutations=200)
    ranking, scores = enriched.ranking, sw.score_samples(expression, sets)
    trait = expression.iloc[:20].mean().rename("fitness")
    halves = {**sets, "pair_UP": sets["up"], "pair_DN": sets["down"]}
    array, id_map = probes()
    windows = {"windows": [20, 50], "window": 20, "genes": genes(25), "permutations": 40}
    single = cells()
    single = single[single.obs["cell_type"] != "rare"].copy()
    by_type = {"label_column": "condition", "replicates": "donor", "by": "cell_type"}
    sheet = labels.to_frame("group").assign(batch=["north", "south"] * 10, day=[0, 4, 4, 8] * 5)
    panel = sw.validate_biomarkers(expression, labels, rank_by="t", permutations=40)
    return {
        "compare": sw.compare({"permuted": enriched, "ranked": sw.prerank(ranking, sets)}),
        "check_samples": sw.check_samples(expression, sheet, label_column="group", blocks="batch"),
        "enrich_any": sw.enrich(expression, sheet, sets, label_column="day", contrast="any"),
        "enrich_cells": sw.enrich(single, None, sets, **by_type),
        "pseudobulk": sw.pseudobulk(single, ["donor", "condition"]),
        "score_cells": sw.score_samples(single, sets, method="ucell"),
        "prerank_signed": sw.prerank(ranking, {**sets, "signed": [*genes(20), "G25-", "G30-"]}),
        "gsea": enriched,
        "enrich": sw.enrich(expression, labels, sets),
        "enrich_many": sw.enrich(expression, labels, sets, contrast=[("a", "b"), ("b", "a")]),
        "enrich_mixed": sw.enrich(expression, labels, sets, alternative="mixed"),
        "max_es": sw.max_es(expression, labels, sets, contrast=("a", "b"), permutations=200),
        "prerank": sw.prerank(ranking, sets),
        "prerank_many": sw.prerank(pd.DataFrame({"one": ranking, "two": -ranking[5:]}), sets),
        "prerank_halves": sw.prerank(ranking, halves, halves=("_UP", "_DN")),
        "ora": sw.ora(genes(25), sets, background=genes(400)),
        "ora_many": sw.ora({"x": genes(25), "y": genes(45)[20:]}, sets, background=genes(400)),
        "rank_genes": sw.rank_genes(expression, labels, metric="sam", permutations=200),
        "overlap": sw.explain_overlap(enriched, expression),
        "core": sw.coregulated_core(
            array[:400], genes(26), id_map=id_map, min_correlation=0.5, ranking=ranking
        ),
        "score_samples": scores,
        "trait": sw.regress_trait(scores, trait),
        "cohesion": sw.cohesion(sets, model, background="model", permutations=200),
        "probe_quality": sw.probe_quality(array, id_map, model, gold=genes(20), **windows),
        "srvs": sw.srvs(expression, labels),
        "validation": panel,
        "evaluation": panel.evaluate(noise(400, 20, 5), labels, standardise=True),
        "relations": sw.relations_between(genes(8), genes(14)[6:], relations()),
        "biomarker_study": sw.biomarker_study(
            expression, labels, relations=relations(), entity="asthma", sets=sets, permutations=40
        ),
    }


def assert_same(a, b):
    """Equal in every field, bit for bit."""
    if dataclasses.is_dataclass(a):
        assert type(a) is type(b)
        for field in dataclasses.fields(a):
            if field.compare:
                assert_same(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(
            a, b, check_exact=True, check_index_type=False, check_column_type=False
        )
    elif isinstance(a, pd.Series):
        pd.testing.assert_series_equal(a, b, check_exact=True, check_index_type=False)
    elif isinstance(a, np.ndarray | pd.Index):
        np.testing.assert_array_equal(a, b)
    elif isinstance(a, dict | list):
        assert len(a) == len(b)
        for key in a if isinstance(a, dict) else range(len(a)):
            assert_same(a[key], b[key])
    else:
        assert a == b
