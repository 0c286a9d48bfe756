"""Other tools, and plain baselines, on the same inputs.

Each takes the arguments of the setwise call. It prepares them, and returns the function to time.
One that does only part of the work returns the factor by which to scale its time up.
"""

import gzip
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import setwise as sw


@dataclass
class Scaled:
    factor: float


@dataclass
class Seconds:
    """The time that another process measured itself."""

    seconds: float


def _gseapy():
    # GSEApy keeps one core back.
    os.cpu_count = lambda: 3
    import gseapy

    return gseapy


def as_lists(sets):
    return {name: list(genes) for name, genes in sets.items()}


def _classes(expression, labels):
    return list(labels if isinstance(labels.index, pd.RangeIndex) else labels[expression.columns])


def gsea(expression, labels, sets, contrast=None, **_):
    """GSEApy"""
    gseapy, inputs = _gseapy(), (expression, as_lists(sets), _classes(expression, labels))
    return lambda: gseapy.gsea(*inputs, weight=0 if contrast else 1, threads=2)


def prerank(ranking, sets, **_):
    """GSEApy, multilevel"""
    gseapy, inputs = _gseapy(), (ranking.sort_values(ascending=False), as_lists(sets))
    return lambda: gseapy.prerank(*inputs, method="multilevel", threads=2)


def rsfgsea(ranking, sets, **_):
    """rsfgsea"""
    from rsfgseapy import run_gsea_py

    table, path = pd.DataFrame(ranking), Path(tempfile.mkdtemp()) / "sets.gmt"
    some = [scores.to_dict() for _, scores in table.iloc[:, :10].items()]
    sets.restrict(ranking.index).filter(min_size=15, max_size=500).write_gmt(path)

    def run():
        for scores in some:
            run_gsea_py(scores, str(path), seed=1, nproc=2, minSize=15, maxSize=500)
        return Scaled(table.shape[1] / len(some))

    return run


def ora(genes, sets, background):
    """GSEApy"""
    gseapy, lists = _gseapy(), list(genes.values()) if isinstance(genes, sw.GeneSets) else [genes]
    inputs = {"gene_sets": as_lists(sets), "background": list(background)}

    def run():
        for genes in lists[:10]:
            gseapy.enrich(list(genes), **inputs)
        return Scaled(len(lists) / len(lists[:10]))

    return run


def score_samples(expression, sets, method, **_):
    """GSEApy"""
    tool, lists = getattr(_gseapy(), method), as_lists(sets)
    return lambda: tool(expression, lists, min_size=15, max_size=500, threads=2)


def decoupler(expression, sets, method, **_):
    """decoupler"""
    import decoupler

    kept = sets.restrict(expression.index).filter(min_size=15, max_size=500)
    net = pd.DataFrame(
        [(name, gene) for name in kept for gene in kept[name]], columns=["source", "target"]
    )
    tool, cells = getattr(decoupler.mt, method), expression.T.copy()
    tool(cells.iloc[:2], net)  # Numba compiles on the first call.
    return lambda: tool(cells, net)


def rustscenic(expression, sets, **_):
    """rustscenic"""
    from rustscenic import aucell

    lists = as_lists(sets)
    return lambda: aucell.score(expression, lists)


def _network(sets):
    return sets.indexed.pairs().set_axis(["source", "target", "weight"], axis=1).fillna(1.0)


def ulm(expression, sets, **_):
    """decoupler"""
    import decoupler

    net = _network(sets)
    return lambda: decoupler.mt.ulm(expression, net)


def ucell(expression, sets, **_):
    """pyUCell"""
    import pyucell

    return lambda: pyucell.compute_ucell_scores(expression, as_lists(sets), n_jobs=2)


def pseudobulk(cells, replicates, by):
    """decoupler"""
    import decoupler

    return lambda: decoupler.pp.pseudobulk(cells, replicates, by)


def _in_r(expression, labels, sets, work, blocks=None):
    """`work` has the matrix `x`, a `design` whose last column is the class, and `sets`."""
    folder = Path(tempfile.mkdtemp())
    expression.to_csv(folder / "x.csv")
    terms = {"block": blocks, "class": labels}
    sheet = {name: _classes(expression, term) for name, term in terms.items() if term is not None}
    pd.DataFrame(sheet).to_csv(folder / "y.csv", index=False)
    sets.restrict(expression.index).filter(min_size=15, max_size=500).write_gmt(folder / "sets.gmt")
    script = f"""
        suppressMessages(library(edgeR))
        x <- as.matrix(read.csv('x.csv', row.names = 1, na.strings = ''))
        design <- model.matrix(~ ., read.csv('y.csv', colClasses = 'factor'))
        sets <- lapply(strsplit(readLines('sets.gmt'), '\\t'), function(row) row[-(1:2)])
        cat(system.time({{ {work} }})[['elapsed']])
    """
    (folder / "peer.R").write_text(script)
    return lambda: Seconds(float(subprocess.check_output(["Rscript", "peer.R"], cwd=folder)))


def romer(expression, labels, sets, **_):
    """limma's romer"""
    work = "romer(x, ids2indices(sets, rownames(x)), design, nrot = 1000)"
    return _in_r(expression, labels, sets, work)


def camera(expression, labels, sets, blocks):
    """edgeR's filter, voom and camera"""
    # It is given symbols, while setwise's time includes translating the ids.
    symbols = sw.enrich(expression, labels, sets, blocks=blocks).sets.symbols
    by_symbol = expression.rename(index=symbols).groupby(level=0).sum()
    work = """
        y <- calcNormFactors(DGEList(x[filterByExpr(x, design), ]))
        camera(voom(y, design), ids2indices(sets, rownames(y)), design)
    """
    return _in_r(by_symbol, labels, sets, work, blocks)


def rank_genes(expression, labels):
    """SciPy's t-test in a loop"""
    from scipy.stats import ttest_ind

    values, classes = expression.to_numpy(), np.array(_classes(expression, labels))

    def run():
        random = np.random.default_rng(0)
        for _ in range(20):
            first = random.permutation(classes == classes[0])
            ttest_ind(values[:, first], values[:, ~first], axis=1)
        return Scaled(1000 / 20)

    return run


def regress_trait(scores, trait):
    """statsmodels in a loop"""
    from statsmodels.api import OLS, add_constant

    def run():
        for _, row in scores.head(200).iterrows():
            OLS(trait[row.index], add_constant(row), missing="drop").fit().t_test([0, 1])
        return Scaled(len(scores) / 200)

    return run


def collapse(expression, id_map):
    """pandas' groupby"""
    return lambda: expression.groupby(id_map).max()


def model(texts):
    """scikit-learn, SciPy's SVD, a dense quantile"""
    from scipy.sparse.linalg import svds
    from sklearn.feature_extraction.text import CountVectorizer

    def run():
        words = CountVectorizer(token_pattern=r"[a-z][a-z0-9-]+", stop_words="english", min_df=2)
        counts = words.fit_transform(texts).astype(np.float32)
        shares = counts.multiply(1 / counts.sum(axis=0)).tocsr()
        shares.data *= np.log(shares.data)
        weights = counts.log1p().multiply(1 + shares.sum(axis=0) / np.log(len(texts))).tocsr()
        u, s, _ = svds(weights, 500)
        vectors = u * s / np.maximum(np.linalg.norm(u * s, axis=1, keepdims=True), 1e-9)
        np.quantile((vectors @ vectors.T)[np.tri(len(texts), k=-1, dtype=bool)], 0.95)

    return run


def cohesion(sets, model, min_size, max_size, **_):
    """NumPy matrix products"""
    from scipy.stats import hypergeom

    kept = sets.restrict(model.genes).filter(min_size=min_size, max_size=max_size)
    rows, sizes = [model.genes.get_indexer(genes) for genes in kept.values()], kept.sizes.to_numpy()

    def linked(rows):
        return np.triu(model.vectors[rows] @ model.vectors[rows].T >= model.threshold, 1)

    def run():
        random, observed = np.random.default_rng(0), np.array([linked(r).sum() for r in rows])
        drawn = np.minimum(sizes, 50)
        pairs = drawn * (drawn - 1) // 2
        own, usual = np.rint(observed / (sizes * (sizes - 1) / 2) * pairs), np.rint(0.05 * pairs)
        hypergeom.sf(own - 1, 2 * pairs, own + usual, pairs)
        hits = np.zeros(len(sizes))
        # As in setwise, one draw serves every size.
        for _ in range(1000):
            by_size = linked(random.choice(len(model), sizes.max(), replace=False)).sum(axis=0)
            hits += by_size.cumsum()[sizes - 1] >= observed

    return run


def probe_quality(expression, id_map, model, genes, fixed_draws):
    """NumPy matrix products"""
    result = sw.probe_quality(expression, id_map, model, genes=genes, fixed_draws=fixed_draws)
    # A window stops at ten shuffles that do as well.
    shuffles = np.minimum(10 / result.table["p_value"], 200).groupby("probe").max().sum()
    probes = expression.loc[expression.index.intersection(id_map.index)]
    values = probes.sub(probes.mean(axis=1), axis=0).div(probes.std(axis=1), axis=0).to_numpy()
    rows = model.genes.get_indexer(id_map[probes.index].str.upper())

    def run():
        random = np.random.default_rng(0)
        for _ in range(100):
            near = pd.unique(rows[np.argsort(-values @ random.permutation(values[0]))])[:1000]
            vectors = model.vectors[near[near >= 0]]
            np.triu(vectors @ vectors.T >= model.threshold, 1).sum(axis=0).cumsum()
        return Scaled(shuffles / 100)

    return run


def _sweep(values, response, window, random):
    from sklearn.linear_model import orthogonal_mp

    from setwise.analyses.biomarkers.sweeps import GENES_PER_WINDOW

    weights = np.zeros(values.shape[1])
    for part in np.array_split(random.permutation(len(weights)), -(-len(weights) // window)):
        weights[part] = orthogonal_mp(values[:, part], response, n_nonzero_coefs=GENES_PER_WINDOW)
    return weights


def _unit(values):
    return (values - values.mean(axis=0)) / np.linalg.norm(values - values.mean(axis=0), axis=0)


def srvs(expression, labels):
    """a loop over scikit-learn's orthogonal_mp"""
    result, classes = sw.srvs(expression, labels), np.array(_classes(expression, labels))
    values, response = _unit(expression.to_numpy().T), _unit(1.0 * (classes == classes[0]))

    def run():
        random = np.random.default_rng(0)
        for _ in range(10):
            _sweep(values, response, result.params["window"], random)
        return Scaled(len(result.trace) / 10)

    return run


def validate(expression, labels):
    """the same protocol on scikit-learn"""
    from sklearn.model_selection import StratifiedKFold
    from sklearn.neighbors import NearestCentroid
    from sklearn.preprocessing import StandardScaler

    values, classes = expression.to_numpy().T, np.array(_classes(expression, labels))
    random = np.random.default_rng(0)

    def curve(y, train, test):
        x, response = _unit(values[train]), _unit(1.0 * (y[train] == y[0]))
        screened = np.argsort(-np.abs(response @ x))[:200]
        total, mean, still, sweeps = 0, 0, 0, 0
        while still < 5:
            total += _sweep(x[:, screened], response, min(len(x), len(screened) // 2), random)
            sweeps += 1
            moved, mean = np.linalg.norm(total / sweeps - mean), total / sweeps
            still = still + 1 if moved < 0.01 * np.linalg.norm(mean) else 0
        top = (
            StandardScaler()
            .fit(values[train])
            .transform(values)[:, screened[np.argsort(-abs(mean))]]
        )
        for count in range(1, 51):
            NearestCentroid().fit(top[train, :count], y[train]).predict(top[test, :count])

    def run():
        y = random.permutation(classes)
        for train, test in StratifiedKFold(5).split(values, y):
            curve(y, train, test)
        # Each of the five folds has five inner ones, for the labels and for 200 permutations.
        return Scaled(6 * 201)

    return run


def read_table(path, **_):
    """pandas"""
    if path.suffix in (".parquet", ".xlsx"):
        engine = {"engine": "calamine"} if path.suffix == ".xlsx" else {}
        return lambda: (pd.read_excel if engine else pd.read_parquet)(path, **engine)
    marks = (b"#", b"!", b"^", b"\n")
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as text:
        skipped = next(n for n, line in enumerate(text) if not line.startswith(marks))
    skipped += ".gct" in path.name
    if skipped:
        return lambda: pd.read_csv(path, sep="\t", skiprows=skipped, low_memory=False)
    return lambda: pd.read_csv(path, sep="\t", engine="pyarrow")


def read_folder(path, **_):
    """pandas"""
    files = sorted(path.iterdir())
    return lambda: [pd.read_csv(file, sep="\t", header=None, engine="pyarrow") for file in files]


def read_gene_sets(path):
    """GSEApy"""
    plain = Path(tempfile.mkdtemp()) / "sets.gmt"
    sw.read_gene_sets(path).write_gmt(plain)
    read = _gseapy().read_gmt
    return lambda: read(str(plain))


def gsea_command(expression, labels, sets):
    """GSEApy's command"""
    folder = Path(tempfile.mkdtemp())
    sw.read_expression(expression).to_csv(folder / "x.txt", sep="\t")
    sw.read_gene_sets(sets).write_gmt(folder / "sets.gmt")
    start = "import os; os.cpu_count = lambda: 3; from gseapy.__main__ import main; main()"
    words = ["gsea", "-d", "x.txt", "-c", labels, "-g", "sets.gmt", "-o", "out", "-p", "2"]
    return lambda: subprocess.run([sys.executable, "-c", start, *words], cwd=folder, check=True)
