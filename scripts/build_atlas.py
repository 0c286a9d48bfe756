"""Rebuild the atlas of how genes move together, in python/setwise/annotation/bundled.

    python scripts/build_atlas.py DATA

DATA has the folders `atlas` and `benchmark`, which docs/performance.md describes. The atlas keeps
only each gene's loadings on the leading components, from which no sample's values can be had.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from scipy.linalg import eigh

from setwise.annotation import atlas, bundle
from setwise.annotation.kinds import Kind
from setwise.base.notes import Notes
from setwise.data.loadings import Loadings
from setwise.inputs.expression.reading import as_expression
from setwise.inputs.expression.scales import comparable
from setwise.inputs.options import InputOptions

TARGET = Path(__file__).parents[1] / "python/setwise/annotation/bundled/atlas.parquet"
COMPONENTS = 128
LEAST_STUDIES = 5


def noise_of(path: Path, scale: str, classes: pd.Series | None) -> pd.DataFrame:
    """What the classes leave of each gene, scaled to length 1, with each sample centred."""
    options = InputOptions(scale=scale, duplicates="mean")
    frame = comparable(as_expression(path, options, Notes()), Notes()).frame()
    frame.index = Kind("human", "symbol").genes_of_rows(frame.index.to_numpy(object))
    by_sample = frame[frame.index >= 0].T
    groups = np.zeros(len(by_sample)) if classes is None else classes
    residuals = (by_sample - by_sample.groupby(groups).transform("mean")).T
    loadings = Loadings.of_profiles(residuals.to_numpy())
    known = pd.DataFrame(loadings.values, residuals.index)[loadings.known]
    return known - known.to_numpy().mean(axis=0, dtype=np.float64).astype(np.float32)


def studies_in(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    for source in pd.read_csv(data / "atlas/sources.tsv", sep="\t").itertuples():
        scale = "counts" if source.scale == "counts" else "log"
        yield (
            source.file.removesuffix(".tsv.gz"),
            noise_of(data / "atlas" / source.file, scale, None),
        )
    for study in pd.read_csv(data / "benchmark/studies.tsv", sep="\t").itertuples():
        stem, scale = (
            data / "benchmark" / study.study,
            "counts" if study.kind == "counts" else "log",
        )
        classes = pd.read_csv(f"{stem}.samples.tsv", sep="\t", index_col=0)["group"]
        yield study.study, noise_of(Path(f"{stem}.tsv.gz"), scale, classes)


def summarised(studies: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """By gene, its loadings. A gene has length 1 in each study, so the studies weigh alike."""
    studies = list(studies)
    seen = np.bincount(np.concatenate([study.index for study in studies]))
    genes = np.flatnonzero(seen >= LEAST_STUDIES)
    joined = np.hstack([study.reindex(genes, fill_value=0) for study in studies])
    joined /= np.linalg.norm(joined, axis=1, keepdims=True)
    samples = joined.shape[1]
    _, axes = eigh(joined.T @ joined, subset_by_index=[samples - COMPONENTS, samples - 1])
    return pd.DataFrame(joined @ axes[:, ::-1], genes)


def main(data: Path) -> None:
    loadings = summarised(noise for _, noise in studies_in(data))
    steps = np.rint(loadings.to_numpy() * atlas.STEPS).astype(np.int8)
    columns = {
        "entrez": bundle.names("human", "entrez")[loadings.index].astype(np.int32),
        "loadings": pa.array(map(bytes, steps), pa.binary(COMPONENTS)),
    }
    parquet.write_table(
        pa.table(columns), TARGET, compression="zstd", compression_level=19, use_dictionary=False
    )
    print(f"{len(loadings):,} genes in {TARGET.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
