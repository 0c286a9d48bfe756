"""Cells added up into samples, so that donors and not cells are the replicates."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base import limits
from setwise.base.arrays import Floats, Ids, Integers
from setwise.base.errors import InputError, OptionError, counted, listed
from setwise.base.notes import Notes
from setwise.data import counts, ids
from setwise.data.matrix import Matrix, for_the_core, is_sparse, is_within_bounds
from setwise.data.sets import encode
from setwise.formats import h5ad
from setwise.inputs.expression import stored_cells
from setwise.inputs.expression.matrices import genes_of_anndata, load_matrix
from setwise.inputs.expression.single_cells import CELLS_ADDED, cells_in
from setwise.inputs.options import InputOptions
from setwise.inputs.samples.annotations import Annotations, open_labels, possible_names
from setwise.inputs.samples.contrasts import JOINT


class CountedCells:
    """The counts of cells, with their rows as they came, and what is said of each cell."""

    def __init__(
        self, source: Any, sheet: Any, options: InputOptions, notes: Notes, files: ExitStack
    ) -> None:
        source, sheet = stored_cells.opened(source, files), open_labels(sheet, options)
        if h5ad.is_anndata(source):
            options = stored_cells.with_layer_of_counts(source, options, notes)
            self._stored = h5ad.cells_by_genes(source, options.layer)
            genes, aliases = genes_of_anndata(source, options, notes)
            cells, obs = ids.clean(source.obs_names), h5ad.annotations(source)
            self._matrix = Matrix(np.empty((len(genes), 0)), genes, cells, obs, aliases)
        else:
            evidence = replace(options.evidence, samples=possible_names(sheet))
            self._matrix = load_matrix(source, replace(options, evidence=evidence), notes)
            self._stored = self._matrix.values.T
            if options.scale != "counts" and not counts.are_whole(self._matrix.values):
                raise InputError(
                    "Only counts can be added up, and these values are none. If they are"
                    " estimates of counts, pass scale='counts'. To average a subject's samples,"
                    " name its column with blocks= instead."
                )
        self._notes = notes
        #: Whether the columns that were last pooled were lanes or runs of bulk samples.
        self.are_lanes = False
        self.annotations = Annotations(sheet, self._matrix, options, notes)

    @property
    def _are_bulk(self) -> bool:
        values = self._matrix.values
        is_summed = cells_in(self.annotations.sheet) is not None
        return values.size > 0 and not is_summed and not counts.are_cells(values)

    def columns(self, names: str | Sequence[str] | None, option: str) -> list[pd.Series]:
        chosen = [names] if isinstance(names, str) else names or []
        return [self.annotations.column(name, option) for name in chosen]

    def pooled(
        self,
        keys: list[pd.Series],
        sheet: pd.DataFrame,
        min_cells: int,
        runner: _core.Runner,
        unwanted: Collection[str] = (),
    ) -> Matrix:
        """A sample for each combination of `keys`.

        Its annotations are those columns of `sheet` on which each sample's cells agree.
        """
        sample_of_cell, names = self._without(unwanted, keys[0], *self._samples(keys))
        sizes = np.bincount(sample_of_cell + 1, cells_in(self.annotations.sheet))[1:].astype(
            np.int64
        )
        # A sample's few lanes or runs are added up too, however few they are.
        self.are_lanes = are_lanes = bool(np.median(sizes) < min_cells) and self._are_bulk
        is_kept = (sizes >= min_cells) | are_lanes
        self._notes.dropped(
            names[~is_kept], "sample", f"with fewer than min_cells={min_cells} cells"
        )
        if not is_kept.any():
            raise InputError(
                f"No sample has min_cells={min_cells} cells; the largest has {sizes.max()}."
                " The donors, classes and cell types must each be a column that many cells share."
            )
        sample_of_cell = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, -1), -1)[
            sample_of_cell
        ]
        names, sizes = names[is_kept], sizes[is_kept]
        limits.check_matrix("The table of sums", len(self._matrix.genes), len(names))
        self._notes.method(
            f"The counts of {sizes.sum():,} runs were joined into {counted(len(names), 'sample')}."
            if are_lanes
            else f"The counts of {sizes.sum():,} cells were added up into"
            f" {counted(len(names), 'sample')} of at least {min_cells} cells each."
        )
        by_sample = sheet[sample_of_cell >= 0].groupby(sample_of_cell[sample_of_cell >= 0])
        shared = sheet.columns[by_sample.nunique(dropna=False).max() <= 1]
        annotations = by_sample[shared].first().drop(columns=CELLS_ADDED, errors="ignore")
        annotations.index = ids.index(names, "pseudobulk" if "sample" in sheet else "sample")
        annotations[CELLS_ADDED] = sizes
        sums = self._sums(sample_of_cell, len(names), runner)
        return replace(
            self._matrix, values=sums.T, samples=names, annotations=annotations, scale="counts"
        )

    def _samples(self, keys: list[pd.Series]) -> tuple[Integers, Ids]:
        """Each cell's sample, or -1, and the samples' names in order."""
        table = pd.DataFrame({place: _as_words(key) for place, key in enumerate(keys)})
        groups = table.groupby(list(table), observed=True)
        sample_of_cell = groups.ngroup().fillna(-1).to_numpy(np.int64)
        if (blank := sample_of_cell < 0).all():
            raise InputError("No cell has a value in every column that the cells are grouped by.")
        self._notes.dropped(
            self._matrix.samples[blank],
            "cell",
            f"with no value of {listed(key.name or 'label' for key in keys)}",
        )
        firsts = table[~blank].groupby(sample_of_cell[~blank]).first().astype(str)
        names = firsts.agg(JOINT.join, axis=1)
        # "a_b" with "c" and "a" with "b_c" are two samples.
        repeat = names.groupby(names).cumcount()
        return sample_of_cell, ids.array(names.mask(repeat > 0, names + "." + repeat.astype(str)))

    def _without(
        self, unwanted: Collection[str], donors: pd.Series, sample_of_cell: Integers, names: Ids
    ) -> tuple[Integers, Ids]:
        """A name may be that of a column, of a donor, or of a sample that is added up."""
        if not len(unwanted):
            return sample_of_cell, names
        called = [self._matrix.samples, ids.clean(donors), np.append(names, "")[sample_of_cell]]
        if unknown := set(unwanted).difference(*called):
            raise OptionError(
                "exclude", f"names {listed(sorted(unknown))}, but the samples are {listed(names)}."
            )
        self._notes.method(f"The samples {listed(unwanted, 20)} were left out.")
        self._notes.record(unwanted, "sample", "as exclude names it")
        is_kept = ~np.any([ids.among(own, unwanted) for own in called], axis=0) & (
            sample_of_cell >= 0
        )
        if not is_kept.any():
            raise OptionError("exclude", "names every sample.")
        kept, renumbered = np.unique(sample_of_cell[is_kept], return_inverse=True)
        sample_of_cell = np.full(len(is_kept), -1)
        sample_of_cell[is_kept] = renumbered
        return sample_of_cell, names[kept]

    def _sums(self, sample_of_cell: Integers, samples: int, runner: _core.Runner) -> Floats:
        sums, done = np.zeros((samples, len(self._matrix.genes))), 0
        for block in stored_cells.blocks_of(self._stored):
            if not is_within_bounds(block.data if is_sparse(block) else block, least=0):
                raise InputError("Counts must be finite, and cannot be negative.")
            own = sample_of_cell[done : done + block.shape[0]]
            order = np.argsort(own, kind="stable")[np.count_nonzero(own < 0) :]
            members = encode(np.bincount(own[order], minlength=samples), order)
            _core.add_to_groups(runner, for_the_core(block), members, sums)
            done += len(own)
        return sums


def _as_words(column: pd.Series) -> pd.Categorical:
    """Cleaned once for each distinct value, and missing where blank."""
    codes, values = pd.factorize(column)
    words = pd.Categorical(np.append(ids.labels(values), ""))
    return words.remove_categories("")[codes]
