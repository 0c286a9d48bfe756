"""The studies by which a test of sets is judged: with no signal, aimless signal, or real signal.

Each source of samples gives its own trials, so that sources can be judged side by side. A human
study is judged with an atlas that was built without its tissue.
"""

import sys
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

import inputs
import setwise as sw
from setwise.annotation import atlas, bundle
from setwise.data.loadings import Loadings

sys.path.append(str(inputs.ROOT / "scripts"))
import build_atlas

LARGE, SMALL, SPECIES = (inputs.DATA / name for name in ("benchmark", "small", "species"))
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
OTHER_SPECIES = ("mouse", "yeast", "worm", "arabidopsis")
#: Another species has one study, which is split this many times as often as a human one.
SPLITS_OF_A_SPECIES = 8
_BUNDLED_ATLAS = atlas.stored


@dataclass(frozen=True)
class Trial:
    study: str
    species: str
    expression: pd.DataFrame
    #: "case" or "control".
    labels: pd.Series
    blocks: pd.Series | None = None
    scale: str | None = None


def catalogue(folder):
    return pd.read_csv(folder / "studies.tsv", sep="\t", index_col="study")


@cache
def whole(folder, study):
    about = catalogue(folder).loc[study]
    expression = sw.read_expression(folder / f"{study}.tsv.gz")
    sheet = sw.read_samples(folder / f"{study}.samples.tsv").loc[expression.columns]
    blocks = sheet["block"] if about["paired"] else None
    scale = "counts" if about["kind"] == "counts" else "log"
    return Trial(study, about.get("species", "human"), expression, sheet["group"], blocks, scale)


@cache
def yeast():
    """Without the libraries that the study's authors found to be bad."""
    counts = sw.read_expression(inputs.DATA / "rnaseq/yeast_counts.tsv.gz")
    sheet = pd.read_csv(inputs.DATA / "rnaseq/yeast_samples.tsv", sep="\t", index_col=0)
    labels = sheet.loc[~sheet["bad"], "group"].map({"Snf2": "case", "WT": "control"})
    return Trial("yeast", "yeast", counts[labels.index], labels, scale="counts")


def one_class(source):
    """A trial whose samples are all of one class."""
    if source in OTHER_SPECIES and source != "yeast":
        counts = sw.read_expression(SPECIES / f"{source}_counts.tsv.gz")
        return Trial(source, source, counts, pd.Series("control", counts.columns), scale="counts")
    study = yeast() if source == "yeast" else whole(LARGE, source)
    larger = "control" if source == "yeast" else study.labels.mode()[0]
    return drawn(study, study.labels[study.labels == larger])


def drawn(study, labels, blocks=None):
    expression = study.expression[labels.index]
    return Trial(study.study, study.species, expression, labels, blocks, study.scale)


@cache
def collections(species):
    if species in ("human", "mouse"):
        names = {"hallmarks": "hallmark", "GO": "go_bp"}
        return {title: sw.collection(name, species=species) for title, name in names.items()}
    return {"GO": sw.read_gene_sets(SPECIES / f"{species}_go_bp.gmt.gz")}


@cache
def yeast_clusters():
    """The hardest kind of set: genes that were chosen for moving together in the mutant."""
    study = yeast()
    return sw.atlas_sets(study.expression.loc[:, study.labels == "case"], grid=(8, 8))


def use_atlas_for(source):
    tissue = next((t for t, names in TISSUES.items() if source.startswith(tuple(names.split()))), 0)
    atlas.stored = (lambda: _atlas_without(tissue)) if tissue else _BUNDLED_ATLAS


@cache
def _atlas_without(tissue):
    table = pd.read_parquet(atlas_file(tissue))
    values = np.rint(np.ascontiguousarray(table, np.float32) * atlas.STEPS).astype(np.int8)
    genes = bundle.genes_with("human", "entrez", table.index.to_numpy(object))
    rows = np.where(genes >= 0, np.arange(len(table)), -1)
    return genes, Loadings(values, rows, 1 / atlas.STEPS)


@inputs.made(".parquet")
def atlas_file(tissue):
    prefixes = tuple(TISSUES[tissue].split())
    others = (noise for name, noise in _noises().items() if not name.startswith(prefixes))
    table = build_atlas.summarised(others).rename(columns=str)
    # By id, as the genes' places change with the bundle.
    return table.set_axis(bundle.names("human", "entrez")[table.index])


@cache
def _noises():
    return dict(build_atlas.studies_in(inputs.DATA))


def split(alike, side, random):
    chosen = random.permutation(alike.labels.index)[: 2 * side]
    return drawn(alike, pd.Series(np.repeat(["case", "control"], side), chosen))


def logs_of(trial):
    if trial.scale != "counts":
        return trial.expression
    depths = trial.expression.sum()
    return np.log2(trial.expression / (depths / depths.mean()) + 1)


@cache
def changes_in(folder, study):
    """Of the well measured genes, in units of each one's standard deviation within the classes."""
    trial = whole(folder, study)
    logs = logs_of(trial)
    logs = logs[logs.mean(axis=1) > 3] if trial.scale == "counts" else logs
    by_class = logs.T.groupby(trial.labels)
    variances = by_class.var().mean()
    # A few samples give some genes a standard deviation of almost nothing.
    if folder == SMALL:
        variances = (variances + variances.median()) / 2
    means = by_class.mean()
    return ((means.loc["case"] - means.loc["control"]) / np.sqrt(variances)).dropna().to_numpy()


def with_aimless_signal(trial, alike, changes, random, share_of_cases):
    """Each gene changes by one of `changes`, drawn at random, so no set is true."""
    sds = logs_of(alike).std(axis=1).to_numpy()
    shifts = random.choice(changes, len(sds)) * sds * random.uniform(0.4, 1)
    shifts = np.outer(shifts, (trial.labels == "case") + (share_of_cases - 1.0))
    if trial.scale == "counts":
        return replace(trial, expression=(trial.expression * 2 ** shifts.clip(-12, 12)).round())
    return replace(trial, expression=trial.expression + shifts)


def null_trials(source, repeats, seed):
    """Each with its kind of signal, and its samples a side."""
    alike, large = one_class(source), catalogue(LARGE)
    # An experiment's changes are so large that, made in one class alone, they would move the
    # genes' means and carry only rising genes past the filter of counts.
    donors = {
        "aimless": (LARGE, large.index[large["kind"] == "counts"], 1),
        "strong": (SMALL, catalogue(SMALL).index, 0.5),
    }
    for repeat in range(repeats * (SPLITS_OF_A_SPECIES if source in OTHER_SPECIES else 1)):
        random = np.random.default_rng([seed, repeat, *source.encode()])
        for side in (side for side in (3, 6) if 2 * side <= len(alike.labels)):
            yield "none", side, split(alike, side, random)
        for signal, (folder, studies, share) in donors.items() if len(alike.labels) >= 6 else ():
            changes = changes_in(folder, random.choice(studies))
            trial = split(alike, 3, random)
            yield signal, 3, with_aimless_signal(trial, alike, changes, random, share)


def three_and_the_rest(study, random):
    """Three samples a side, paired if the study is; and all its other samples."""
    if study.blocks is None:
        picked = study.labels.groupby(study.labels).sample(3, random_state=random).index
        is_picked = study.labels.index.isin(picked)
    else:
        is_picked = study.blocks.isin(random.choice(study.blocks.unique(), 3, replace=False))
    return [
        drawn(study, study.labels[part], None if study.blocks is None else study.blocks[part])
        for part in (is_picked, ~is_picked)
    ]
