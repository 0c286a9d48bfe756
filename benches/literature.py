"""The tables of docs/literature.md: checks of each model, and what a probe's verdict can tell."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import inputs as data
import setwise as sw
import trials

MITOCARTA = list(sw.read_gene_sets(data.DATA / "sets/mitochondria.gmt")["MITOCARTA3_HUMAN"])
LIVER, GENE_OF = sw.read_expression(data.LIVER), pd.read_csv(data.LIVER_MAP, sep="\t", index_col=0)
GENE_OF = GENE_OF.iloc[:, 0].dropna()
GENE_OF = GENE_OF[GENE_OF.index.isin(LIVER.index) & ~GENE_OF.str.contains("///")]
JUDGED = 100


def most_studied_tenth(model):
    symbols = pd.read_csv(data.DATA / "literature/entrez_symbols.tsv.gz", sep="\t", index_col=0)
    papers = pd.read_csv(data.GENE2PUBMED, sep="\t")["GeneID"].map(symbols["Symbol"]).value_counts()
    known = papers.index[papers.index.isin(model.genes)]
    return list(known[: len(known) // 10])


def checks(model):
    sets = {"most studied": most_studied_tenth(model), "MitoCarta": MITOCARTA}
    shares = sw.cohesion(sets, model, background="model").table["similar_fraction"]
    scores_only = {"windows": [500], "permutations": 1, "fixed_draws": True}
    probes = sw.probe_quality(LIVER, GENE_OF, model, gold=MITOCARTA, **scores_only)
    return {"genes": len(model), **shares, **probes.gold_correlations.iloc[0]}


def verdicts(model, array, probes, seed=0):
    """Of `probes`, corrected among the probes of their genes."""
    genes = list(GENE_OF[probes])
    result = sw.probe_quality(array, GENE_OF, model, genes=genes, windows=[500], seed=seed)
    return result.probes.loc[probes]


def kinds_of_probe():
    """By kind, an array and one probe of that kind for each of up to `JUDGED` genes."""
    random = np.random.default_rng(0)
    best = {}
    for _, probes in GENE_OF.groupby(GENE_OF).groups.items():
        if len(probes) > 1:
            best[probes[0]] = LIVER.loc[probes].T.corr().iloc[0, 1:].max()
    best = pd.Series(best)
    agreeing, disagreeing = (
        random.permutation(best.index[chosen].to_numpy())[:JUDGED]
        for chosen in (best > 0.5, best < 0.2)
    )
    yield "agrees with a sibling", LIVER, agreeing
    yield "agrees with none", LIVER, disagreeing
    donors = GENE_OF.index[~GENE_OF.isin(GENE_OF[agreeing])]
    donors = random.choice(donors, len(agreeing), replace=False)
    swapped, shuffled = LIVER.copy(), LIVER.copy()
    # An exchange leaves no copy of the profile to be the probe's best neighbour.
    swapped.loc[[*agreeing, *donors]] = LIVER.loc[[*donors, *agreeing]].to_numpy()
    yield "another gene's profile", swapped, agreeing
    shuffled.loc[agreeing] = random.permuted(LIVER.loc[agreeing].to_numpy(), axis=1)
    yield "shuffled", shuffled, agreeing


def summary(probes):
    return {
        "probes": len(probes),
        "supported": (probes["verdict"] == "supported").sum(),
        "p < 0.05": (probes["p_value"] < 0.05).sum(),
        "LPv < 0.05": (probes["score"] > -np.log10(0.05)).sum(),
        "median score": probes["score"].median(),
    }


def own_gene(expression, id_map, tissue):
    """Probes that agree with a sibling, of which half exchange profiles with random probes."""
    trials.use_atlas_for(tissue)
    values, genes = sw.read_expression(data.DATA / expression), sw.read_id_map(data.DATA / id_map)
    quick = {"windows": [100], "window": 100, "permutations": 1, "fixed_draws": True}
    probes = sw.probe_quality(values, genes, **quick).probes.dropna().sample(frac=1, random_state=0)
    good = probes[probes["agreement"] > 0.5].drop_duplicates("gene")[:600]
    wrong = good.index[::2]
    donors = probes.index[~probes["gene"].isin(good["gene"])][: len(wrong)]
    values.loc[[*wrong, *donors]] = values.loc[[*donors, *wrong]].to_numpy()
    judged = sw.probe_quality(values, genes, genes=list(good["gene"]), **quick).probes
    judged, is_good = judged.loc[good.index], ~good.index.isin(wrong)
    figures = {
        f"AUC of {name}": roc_auc_score(is_good, judged[name]) for name in ("own_gene", "score")
    }
    for kind, rows in {"good": judged[is_good], "wrong": judged[~is_good]}.items():
        figures[f"{kind}, under 0.5"] = (rows["own_gene"] < 0.5).mean()
        figures[f"{kind}, recommended"] = rows["recommended"].mean()
    return figures


ARRAYS = {
    "GSE14520": ("geo/GSE14520-GPL571_series_matrix.txt.gz", "geo/GPL96.txt.gz", "LIHC"),
    "p53": ("p53/p53_probes.gct.gz", "p53/hg_u95.chip.gz", "cell lines"),
    "mouse liver": (data.LIVER, data.LIVER_MAP, "LIHC"),
}

if __name__ == "__main__":
    print(pd.DataFrame({name: own_gene(*given) for name, given in ARRAYS.items()}).round(2))
    models = {
        "summaries": sw.LiteratureModel.from_summaries(),
        "annotation": sw.LiteratureModel.from_annotation(),
    }
    print(pd.DataFrame({name: checks(model) for name, model in models.items()}).round(3))
    model = models["summaries"]
    told = {kind: summary(verdicts(model, *given)) for kind, *given in kinds_of_probe()}
    print(pd.DataFrame(told).T.round(1), flush=True)
