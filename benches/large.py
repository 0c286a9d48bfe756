"""The largest workloads, each once and in a fresh process, with their time and memory.

python benches/large.py [NAME ...]
"""

import gzip
import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import inputs
import setwise as sw
from run import peak_megabytes


def million_permutations():
    """The shape of the rapidGSEA paper's workload."""
    study = inputs.noise(20_639, 200), ["a", "b"] * 100, inputs.skewed_sets(20_639, 4725)
    return lambda: sw.gsea(*study, permutations=1_000_000), None


def sparse_cells():
    """100,000 cells × 20,000 genes, 5% of them counted, × 1,000 sets."""
    from anndata import AnnData
    from scipy import sparse

    random, shape = np.random.default_rng(0), (100_000, 1000)
    genes = random.integers(20, size=shape, dtype=np.int32) + 20 * np.arange(1000, dtype=np.int32)
    counts = np.log1p(random.standard_exponential(shape, np.float32).round() + 1)
    starts = np.arange(0, genes.size + 1, 1000, dtype=np.int32)
    matrix = sparse.csr_matrix((counts.ravel(), genes.ravel(), starts), (100_000, 20_000))
    cells = AnnData(matrix, var=pd.DataFrame(index=inputs.gene_names(20_000)))
    sets = inputs.skewed_sets(20_000, 1000)
    return lambda: sw.score_samples(cells, sets), "the scores take 763 MB"


def cells_on_disk(count, method):
    """The B cells again and again, in an h5ad file. The sets are the hallmarks."""
    path = inputs.cells(count, "counts")
    if method == "pseudobulk":
        return lambda: sw.pseudobulk(path, "sample", by="cell_type"), None
    remark = f"the scores take {count * 400 / 2**20:,.0f} MB"
    return lambda: sw.score_samples(path, inputs.HALLMARKS, method=method), remark


def wide_srvs():
    """500,000 variables × 200 samples."""
    frame = inputs.noise(500_000, 200)
    return lambda: sw.srvs(frame, ["a", "b"] * 100), "the matrix takes 763 MB"


def _write_corpus(folder):
    random, papers, genes = np.random.default_rng(0), 1_000_000, 21_000
    vocabulary = np.array([f"term{number}" for number in range(400_000)], dtype=object)
    # Words and citations follow power laws, and each paper has a topic that its genes share.
    topics = (genes * random.random(papers) ** 2).astype(int)
    for start in range(0, papers, 50_000):
        words = (len(vocabulary) ** random.random((50_000, 150))).astype(int)
        words[:, :30] = words[:, :30] % 500 + 500 * (topics[start : start + 50_000, None] // 30)
        with gzip.open(folder / f"{start:07}.xml.gz", "wt", 1) as file:
            file.write("<PubmedArticleSet>\n")
            for pmid, row in enumerate(vocabulary[words].tolist(), start + 1):
                file.write(
                    f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><Abstract>"
                    f"<AbstractText>{' '.join(row)}</AbstractText></Abstract></Article>"
                    "</MedlineCitation></PubmedArticle>\n"
                )
            file.write("</PubmedArticleSet>\n")
    named = np.concatenate([topics, (topics + random.integers(1, 30, papers)) % genes]) + 1
    links = {"#tax_id": 9606, "GeneID": named, "PubMed_ID": np.tile(np.arange(papers), 2) + 1}
    pd.DataFrame(links).to_csv(folder / "gene2pubmed", sep="\t", index=False)


def million_abstracts():
    """21,000 genes, two to a paper, and 150 words an abstract."""
    folder = inputs.MADE / "corpus"
    if not (folder / "gene2pubmed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        _write_corpus(folder)
    return lambda: sw.LiteratureModel.from_medline(folder / "gene2pubmed", folder), None


def sixty_thousand_gene_model():
    vectors = inputs.noise(60_000, 300) - 8
    return lambda: sw.LiteratureModel.from_embeddings(vectors), "all pairs as floats are 13,700 MB"


_LARGEST = (
    sparse_cells,
    wide_srvs,
    million_abstracts,
    sixty_thousand_gene_model,
    million_permutations,
)
WORKLOADS = {workload.__name__: workload for workload in _LARGEST} | {
    f"{method}_of_{count}_cells": partial(cells_on_disk, count, method)
    for count in (100_000, 1_000_000)
    for method in ("aucell", "ucell", "ssgsea", "ulm", "zscore", "pseudobulk")
}


def measure(name):
    work, remark = WORKLOADS[name]()
    # This resets the peak to what is held now.
    Path("/proc/self/clear_refs").write_text("5")
    before, start = peak_megabytes(), time.perf_counter()
    work()
    figures = f"{time.perf_counter() - start:.1f} | {before:,.0f} | {peak_megabytes():,.0f}"
    print(f"| {name} | {figures} | {remark or ''} |")


if __name__ == "__main__":
    chosen = [name for name in WORKLOADS if re.search("|".join(sys.argv[1:]), name)]
    if len(chosen) == 1:
        measure(chosen[0])
    else:
        print("| Workload | Seconds | MB before | Peak MB | |\n|---|---|---|---|---|", flush=True)
        for name in chosen:
            subprocess.run([sys.executable, __file__, f"^{name}$"], check=True)
