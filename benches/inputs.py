"""The benchmarks' files: public data where it is at hand, and made-up data of other shapes."""

import os
from functools import cache, wraps
from pathlib import Path

import numpy as np
import pandas as pd

import setwise as sw
from setwise import example

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("SETWISE_DATA", ROOT.parent / "shared" / "data"))
MADE = ROOT / "target" / "benches"

B_CELLS = DATA / "cells/b_cells_8_donors.h5ad"
BCRABL, BCRABL_CLS = DATA / "bcrabl/bcrabl.gct.gz", DATA / "bcrabl/bcrabl.cls"
GO, HALLMARKS = DATA / "sets/go_bp.gmt.gz", DATA / "sets/hallmark.gmt"
TH1, REACTOME = DATA / "ranked/th1.rnk", DATA / "sets/reactome_mouse.gmt"
LIMMA, DESEQ2 = DATA / "ranked/limma_gse42872.tsv.gz", DATA / "ranked/deseq2_macrophage.tsv.gz"
AIRWAY, AIRWAY_SAMPLES = DATA / "rnaseq/airway_counts.csv.gz", DATA / "rnaseq/airway_samples.csv"
SUMMARIES = DATA / "literature/refseq_summaries.tsv.gz"
GENE2PUBMED = DATA / "literature/gene2pubmed.gz"
LIVER, LIVER_MAP = (
    DATA / "probes/F2_liver_5000probes.tsv.gz",
    DATA / "probes/GPL1261_probe2symbol.tsv.gz",
)


def made(ending):
    """Turn a function that builds an input into one that returns its file, written once."""

    def decorate(build):
        @wraps(build)
        def path(*arguments):
            target = MADE / ("_".join([build.__name__, *map(str, arguments)]) + ending)
            if not target.exists():
                MADE.mkdir(parents=True, exist_ok=True)
                staged = target.with_name("staged_" + target.name)
                _write(build(*arguments), staged)
                staged.rename(target)
            return target

        return path

    return decorate


def _write(content, path):
    if isinstance(content, sw.GeneSets):
        content.write_gmt(path)
    elif path.suffix == ".h5ad":
        content.write_h5ad(path)
    elif isinstance(content, sw.LiteratureModel | sw.Result):
        content.save(path)
    elif isinstance(content, str):
        path.write_text(content)
    elif path.suffix == ".parquet":
        content.to_parquet(path)
    elif path.suffix == ".xlsx":
        content.to_excel(path)
    else:
        content.to_csv(path, sep="\t", float_format="%.6g")


@cache
def bcrabl():
    return sw.read_expression(BCRABL)


def gene_names(count):
    return [f"G{number}" for number in range(count)]


def noise(genes, samples, seed=0):
    """Genes that share ten factors, so that they are correlated as real ones are."""
    random = np.random.default_rng(seed)
    values = random.normal(8, 1, (genes, samples))
    values += random.normal(0, 0.2, (genes, 10)) @ random.normal(size=(10, samples))
    columns = [f"s{number}" for number in range(samples)]
    return pd.DataFrame(values, pd.Index(gene_names(genes), name="gene"), columns, copy=False)


def skewed_sets(genes, count, most=500):
    """Sizes from 15 to `most`, with a long tail."""
    random, names = np.random.default_rng(1), np.array(gene_names(genes))
    sizes = np.minimum(15 * (1 + random.pareto(1.0, count)), most).astype(int)
    members = (names[random.choice(genes, size, replace=False)].tolist() for size in sizes)
    return sw.GeneSets({f"set{number}": genes for number, genes in enumerate(members)})


matrix = made(".tsv")(noise)
parquet = made(".parquet")(noise)
workbook = made(".xlsx")(noise)
skewed = made(".gmt")(skewed_sets)


@made(".tsv")
def halves(samples):
    index = pd.Index([f"s{number}" for number in range(samples)], name="sample")
    return pd.Series(np.resize(["a", "b"], samples), index, name="group")


@made(".tsv")
def patients(samples):
    numbers = pd.Series(range(samples), [f"s{number}" for number in range(samples)])
    columns = {
        "group": (numbers % 2).map({0: "a", 1: "b"}),
        "patient": (numbers // 2).map("p{}".format),
        "batch": (numbers // 5).map("b{}".format),
    }
    return pd.DataFrame(columns).rename_axis("sample")


@made(".tsv")
def gappy(genes, samples):
    return noise(genes, samples).mask(np.random.default_rng(8).random((genes, samples)) < 0.01)


@made(".tsv")
def golub():
    return sw.collapse(example.EXPRESSION, example.PROBES)


@made(".gmt")
def golub_sets():
    sets = sw.read_gene_sets(example.SETS)
    return sets.filter(names=list(sets)[::46])


@made(".tsv")
def golub_ranking():
    return sw.rank_genes(golub(), example.SAMPLES, permutations=100).table["score"]


@made(".tsv")
def design():
    sheet = sw.read_samples(DATA / "bcrabl/samples.tsv")
    return sheet.assign(batch=np.arange(len(sheet)) % 13)


@made(".gmt")
def go_times(copies):
    """GO process again and again, with its genes renamed among themselves each time."""
    sets = sw.read_gene_sets(GO).restrict(bcrabl().index).filter(min_size=15, max_size=500)
    random, genes, everything = np.random.default_rng(2), sets.genes, {}
    for copy in range(copies):
        renamed = dict(zip(genes, random.permutation(genes).tolist(), strict=True))
        everything |= {f"{name} {copy}": [renamed[g] for g in sets[name]] for name in sets}
    return sw.GeneSets(everything)


@made(".tsv")
def bcrabl_wider(copies):
    random = np.random.default_rng(3)
    parts = [bcrabl() + random.normal(0, 0.2, bcrabl().shape) for _ in range(copies)]
    return pd.concat([part.add_suffix(f"_{copy}") for copy, part in enumerate(parts)], axis=1)


@made(".tsv")
def bcrabl_spoilt(how):
    if how == "tied":
        return (bcrabl() - bcrabl().to_numpy().mean()).clip(lower=0).round() / 2
    return bcrabl().mask(np.random.default_rng(4).random(bcrabl().shape) < 0.05)


@made(".txt")
def hits(count):
    return "\n".join(bcrabl().index.to_series().sample(count, random_state=5))


@made(".txt")
def genes_of(name):
    return "\n".join(sw.read_expression(golub() if name == "golub" else BCRABL).index)


@made(".txt")
def golub_hits():
    return "\n".join(sw.read_ranking(golub_ranking()).index[:100])


@made(".gmt")
def hit_lists(count):
    random, genes = np.random.default_rng(6), bcrabl().index
    return sw.GeneSets({f"list{n}": random.choice(genes, 300, replace=False) for n in range(count)})


@made(".tsv")
def limma_ranking():
    return sw.read_ranking(LIMMA, duplicates="max_abs")


@made(".tsv")
def lopsided_ranking():
    """Five in six scores are positive."""
    scores = sw.read_ranking(limma_ranking())
    return (scores - scores.quantile(1 / 6)).rename("score")


@made(".tsv")
def deseq2_ranking():
    return sw.read_ranking(DESEQ2, gene="SYMBOL", duplicates="max_abs")


@made(".tsv")
def th1_rankings(count):
    scores, random = sw.read_ranking(TH1), np.random.default_rng(7)
    return pd.DataFrame({f"r{n}": scores + random.normal(0, 1, len(scores)) for n in range(count)})


@made(".parquet")
def screen(count, signal):
    """Real drug contrasts with a little noise, or noise alone."""
    real = sw.read_expression(DATA / "atlas/incontext_logfc.tsv.gz").dropna()
    drawn = real.iloc[:, np.arange(count) % real.shape[1]].set_axis(gene_names(count), axis=1)
    noise = np.random.default_rng(9).normal(0, 0.01, drawn.shape)
    return (drawn * (signal == "real") + noise).add_prefix("drug_")


@made(".tsv")
def treatments():
    """Those contrasts on bcrabl's means, in triplicate."""
    changes = pd.read_parquet(screen(101, "real")).reindex(bcrabl().index).dropna()
    values = (
        changes.to_numpy().repeat(3, axis=1)
        + bcrabl().mean(axis=1)[changes.index].to_numpy()[:, None]
    )
    values += np.random.default_rng(10).normal(0, 0.2, values.shape)
    return pd.DataFrame(values, changes.index).add_prefix("s")


@made(".tsv")
def treatment_labels():
    index = pd.Index([f"s{number}" for number in range(303)], name="sample")
    return pd.Series([f"c{number // 3}" for number in range(303)], index, name="group")


@made(".gmt")
def reactome(count):
    sets = sw.collection("reactome").filter(min_size=15, max_size=500)
    return sets.filter(names=list(sets)[:count])


@made(".tsv")
def summaries(count):
    return pd.read_csv(SUMMARIES, sep="\t", index_col=0, keep_default_na=False).head(count)


@made(".model")
def model():
    return sw.LiteratureModel.from_documents(SUMMARIES)


@made(".txt")
def liver_genes(count):
    genes = sw.collapse(LIVER, LIVER_MAP).index
    return "\n".join(genes[:count])


@made(".tsv")
def cases_and_controls():
    index = pd.Index([f"s{number}" for number in range(118)], name="sample")
    return pd.Series(["case"] * 16 + ["control"] * 102, index, name="group")


@made(".tsv")
def candidates(genes):
    frame = noise(genes, 118)
    frame.iloc[:4, :16] += 2
    return frame


@made("")
def saved_gsea():
    return sw.gsea(BCRABL, BCRABL_CLS, GO)


@made(".tsv")
def ages():
    return sw.read_samples(DATA / "bcrabl/samples.tsv")["age"]


@made(".tsv")
def scores(copies):
    return sw.score_samples(BCRABL, go_times(copies)).table


@made(".h5ad")
def cells(count, scale):
    """B cells drawn with replacement, and dealt into ten types."""
    import anndata

    random, real = np.random.default_rng(0), anndata.read_h5ad(B_CELLS)
    if scale == "logged":
        real.X = real.X.multiply(1e4 / real.X.sum(axis=1)).log1p().tocsr().astype(np.float32)
    drawn = random.integers(len(real), size=count)
    obs = real.obs.iloc[drawn].set_axis([f"cell{number}" for number in range(count)])
    obs["cell_type"] = pd.Categorical(random.choice(list("ABCDEFGHIJ"), count))
    return anndata.AnnData(real.X[drawn], obs, real.var)


def star_folder(count):
    """Airway's counts drawn again, as STAR writes them for a stranded library."""
    folder = MADE / f"star_{count}"
    if not folder.exists():
        folder.mkdir(parents=True)
        means, random = sw.read_expression(AIRWAY).mean(axis=1), np.random.default_rng(0)
        means = pd.concat([pd.Series({"N_unmapped": 1e6}), means])
        for number in range(count):
            sense, antisense = random.poisson([means, means / 50])
            table = pd.DataFrame({1: sense + antisense, 2: antisense, 3: sense}, means.index)
            table.to_csv(folder / f"s{number}_ReadsPerGene.out.tab", sep="\t", header=False)
    return folder
