"""The counts of single cells, added up by donor."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Annotated

import pandas as pd

from setwise.analyses.call import Call
from setwise.base import options
from setwise.base.declarations import Help, public
from setwise.base.errors import OptionError, counted, listed
from setwise.data.digest import digest
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.cells.pooling import CountedCells
from setwise.output.figures import Amounts
from setwise.output.summary import Figures
from setwise.results.result import Result
from setwise.results.schema import result_schema
from setwise.results.settings import Settings

_SAMPLES_PLOTTED = 60
#: A column with more values than this is a measurement of cells, and no class that was mixed up.
_MOST_CLASSES = 20


@dataclass(frozen=True, kw_only=True)
class PseudobulkSettings(Settings):
    replicates: list[str]
    by: list[str]
    min_cells: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pseudobulk(Result):
    """The result of `pseudobulk`. It unpacks as `counts, samples`.

    Attributes
    ----------
    samples
        The sample sheet: each annotation that a sample's cells share, and their number.
    """

    schema = result_schema("pseudobulk", "", {"samples": pd.DataFrame})
    title = "Counts of cells, added up"

    settings: PseudobulkSettings
    samples: pd.DataFrame

    @property
    def counts(self) -> pd.DataFrame:
        """Genes in rows and samples in columns. This is `table`."""
        return self.table

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return iter((self.counts, self.samples))

    @property
    def _cells(self) -> pd.Series:
        return self.samples.iloc[:, -1]

    @property
    def finding(self) -> str:
        return (
            f"{self._cells.sum():,} cells make {counted(len(self.samples), 'sample')}, of"
            f" {self._cells.min():,} to {self._cells.max():,} cells each."
        )

    @property
    def procedure(self) -> str:
        columns = ", ".join([*self.settings.replicates, *self.settings.by])
        return f"A sample was the cells with the same {columns}."

    def _named_tables(self) -> dict[str, pd.DataFrame]:
        return {"table": self.table, "samples": self.samples}

    def _shown_table(self) -> pd.DataFrame:
        return self.samples

    def figures(self, top: int | None = None) -> Figures:
        return {"cells": lambda: Amounts(self._cells.nsmallest(top or _SAMPLES_PLOTTED), "Cells")}


@public
def pseudobulk(
    cells: Annotated[
        arguments.Expression,
        Help(
            "The counts of single cells: an AnnData, which may be sparse, backed or in Dask, or a"
            " table with genes in rows.",
            command="An h5ad file, or a table of counts with genes in rows.",
        ),
    ],
    replicates: Annotated[
        str | Sequence[str],
        Help(
            "The column of `obs` that tells the samples apart, or several, such as donor and"
            " condition.",
            repeats=True,
        ),
    ],
    *,
    by: Annotated[
        str | Sequence[str] | None,
        Help(
            "Further columns to keep apart, such as the cell type.", metavar="COLUMN", repeats=True
        ),
    ] = None,
    min_cells: options.MinCells = 10,
    annotations: Annotated[
        arguments.TableLike | None, Help("A sheet with a row for each cell, in place of `obs`.")
    ] = None,
    scale: options.GivenScale = None,
    layer: options.Layer = None,
    gene_column: options.GeneColumn = None,
    threads: options.Threads = None,
    progress: options.Progress = None,
) -> Pseudobulk:
    """Add up the counts of each sample's cells, so that samples and not cells are the replicates.

    Returns
    -------
    Pseudobulk
        The summed `counts`, and their sample sheet in `samples`.

    Examples
    --------
    >>> counts, samples = pseudobulk("cells.h5ad", ["donor", "condition"])  # doctest: +SKIP
    """
    call = Call(scale=scale, layer=layer, gene_column=gene_column)
    with ExitStack() as files, Work(threads, progress) as work:
        counted_cells = CountedCells(cells, annotations, call.options, call.notes, files)
        keys = {
            "replicates": counted_cells.columns(replicates, "replicates"),
            "by": counted_cells.columns(by, "by"),
        }
        if not keys["replicates"]:
            raise OptionError("replicates", "must name the column of donors or samples.")
        sheet = counted_cells.annotations.sheet
        work.bar.start("Cells", len(sheet))
        pooled = counted_cells.pooled(
            [*keys["replicates"], *keys["by"]], sheet, min_cells, work.runner
        )
    samples = pd.DataFrame(pooled.annotations)
    mixed = sheet.drop(columns=samples.columns, errors="ignore").select_dtypes(exclude="number")
    if classes := [name for name in mixed if mixed[name].nunique() <= _MOST_CLASSES]:
        call.notes.append(
            f"Cells that differ in {listed(classes)} were added together, so the sample sheet has"
            " no such column. To keep them apart, name it in by=."
        )
    call.digests["counts"] = digest(pooled.values, pooled.genes)
    return Pseudobulk(
        table=pooled.frame(),
        settings=PseudobulkSettings(
            replicates=[str(key.name) for key in keys["replicates"]],
            by=[str(key.name) for key in keys["by"]],
            min_cells=min_cells,
        ),
        provenance=call.provenance(),
        notes=call.notes,
        samples=samples,
    )
