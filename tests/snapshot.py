"""Hold a change that should move no number to every analysis's results, bit for bit.

    python tests/snapshot.py take before.json
    python tests/snapshot.py compare before.json
    python tests/snapshot.py store tests/stored/FOLDER

`store` saves a result of each kind, which every later release must open. The last bits of some
results depend on the machine's BLAS, so take and compare on one machine.
"""

import gzip
import json
import shutil
import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd

import made_up
import setwise as sw
from cells import cells, differences
from setwise import example


def _permutation_tests(expression, labels, sets):
    sheet = pd.DataFrame({"run": ["first", "second"] * 19, "age": range(38)}, labels.index)
    designs = {
        "plain": {},
        "blocks": {"blocks": sheet["run"]},
        "covariates": {"covariates": sheet},
        "rotation": {"null": "rotation", "metric": "moderated_t"},
        "welch": {"metric": "welch_t", "sd_floor": 0.1},
    }
    for name, design in designs.items():
        options = {"contrast": ("AML", "ALL"), "permutations": 200, **design}
        enriched = sw.gsea(expression, labels, sets, **options)
        yield f"gsea {name}", enriched
        yield f"overlap {name}", sw.explain_overlap(enriched, expression, top=8)
        yield f"max_es {name}", sw.max_es(expression, labels, sets, **options)
        yield f"rank_genes {name}", sw.rank_genes(expression, labels, **options)
    gaps = expression.mask(made_up.noise(*expression.shape).to_numpy() > 9.5)
    yield "gsea gaps", sw.gsea(gaps, labels, sets, permutations=200)
    yield "gsea trait", sw.gsea(expression, expression.loc["CD33"], sets, permutations=200)
    yield "gsea genes", sw.gsea(expression, labels, sets, null="genes", permutations=200)
    yield "gsea broad", sw.gsea(expression, labels, sets, convention="broad", permutations=200)
    yield "gsea files", sw.gsea(example.EXPRESSION, example.SAMPLES, sets, id_map=example.PROBES)
    yield "gsea exact", sw.gsea(expression, labels.groupby(labels).head(4), sets)


def _rankings_and_scores(expression, labels, sets):
    ranking = sw.rank_genes(expression, labels, permutations=20).table["score"]
    for options in [{}, {"weight": 0}, {"alternative": "less"}]:
        yield f"prerank {options}", sw.prerank(ranking, sets, **options)
    yield "prerank tied", sw.prerank(ranking.round(1), sets, weight=0)
    yield "overlap prerank", sw.explain_overlap(sw.prerank(ranking, sets))
    listed = sw.ora(ranking.index[:200], sets, background=ranking.index)
    yield "ora golub", listed
    yield "overlap ora", sw.explain_overlap(listed)
    yield "ora less", sw.ora(ranking.index[:200], sets, background="annotated", alternative="less")
    for method in ("ssgsea", "aucell", "gsva", "zscore", "centroid"):
        yield f"score_samples {method}", sw.score_samples(expression, sets, method=method)


def _others(expression, labels, sets):
    yield "atlas_sets", sw.atlas_sets(expression)
    yield "normalize_counts", sw.normalize_counts((made_up.noise(50, 6) * 20).round())
    yield "scale_to_reference", sw.scale_to_reference(expression[:300])
    yield "filter_expressed", sw.filter_expressed(expression[:300], level=expression.stack().mean())
    yield "rscore", sw.rscore(made_up.relations(), "asthma")
    yield "overlaps", sets.overlaps()
    model = sw.LiteratureModel.from_annotation(concepts=40)
    yield "annotation model", model
    sampled = {"samples": 20, "match_literature": True, "permutations": 100}
    yield "cohesion sampled", sw.cohesion(sets, model, background=expression.index, **sampled)
    published = {"protocol": "published", "random_sets": 100}
    yield "validation published", sw.validate_biomarkers(expression[:300], labels, **published)


def take():
    model = sw.LiteratureModel.from_documents(made_up.documents(), concepts=30)
    outcomes = {"model": model, **made_up.results(model)}
    expression = sw.collapse(example.EXPRESSION, example.PROBES)
    golub = expression, sw.read_labels(example.SAMPLES), sw.read_gene_sets(example.SETS)
    for group in (_permutation_tests, _rankings_and_scores, _others):
        outcomes.update(group(*golub))
    return cells(outcomes)


def store(folder):
    model = sw.LiteratureModel.from_documents(made_up.documents(), concepts=30)
    folder.mkdir()
    recorded = {}
    for name, result in made_up.results(model).items():
        with tempfile.TemporaryDirectory() as scratch:
            saved = result.save(scratch, report=False) / "result.setwise"
            shutil.copy(saved, folder / f"{name}.setwise")
        parts = {part: getattr(result, part) for part in result.schema.parts}
        recorded[name] = cells(parts)
    (folder / "cells.json.gz").write_bytes(gzip.compress(json.dumps(recorded).encode(), mtime=0))


if __name__ == "__main__":
    action, path = sys.argv[1], Path(sys.argv[2])
    warnings.simplefilter("ignore", sw.SetwiseWarning)
    if action == "take":
        path.write_text(json.dumps(take()))
    elif action == "store":
        store(path)
    else:
        before = json.loads(path.read_text())
        changed = list(differences(before, take()))
        print(*changed, f"{len(changed)} differences in {len(before)} outcomes.", sep="\n")
        sys.exit(bool(changed))
