"""Scores for genes that one side of a contrast lacks, as a pull-down's best proteins do.

Low values go missing most. So the evidence is the chance that a gene of its mean would be missing
from all of those samples, given what each sample lacks of such genes.
"""

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids, Mask
from setwise.data import ids
from setwise.data.design import Contrast, Design
from setwise.data.spread import band_count


def seen_in_one_class(
    genes: Ids, values: Floats, design: Design, contrast: Contrast
) -> pd.DataFrame:
    """By gene, the surest first: `seen_in samples p_value`."""
    labels, classes = design.phenotype.labels, ids.array(contrast.weights)
    is_missing, rows = np.isnan(values), np.zeros(0, np.int64)
    in_class = labels[:, None] == classes
    seen, p_values = np.zeros((0, max(len(classes), 1)), np.int64), np.zeros(0)
    if len(classes) and is_missing.any():
        seen = (~is_missing).astype(np.int64) @ in_class
        rows = np.flatnonzero(np.count_nonzero(seen, axis=1) == 1)
        seen, is_own = seen[rows], in_class.T[seen[rows].argmax(axis=1)]
        weights = np.array([contrast.weights.get(label, 0) for label in labels])
        is_opposed = (is_own @ weights)[:, None] * weights < 0
        # Absence says nothing in a batch or a patient where the gene's own class lacks it too.
        is_opposed &= (is_own & ~is_missing[rows]) @ (design.blocks[:, None] == design.blocks)
        own_share = 1 - seen.sum(axis=1) / is_own.sum(axis=1)
        chances = np.maximum(_chances_of_gaps(values, is_missing)[rows], own_share[:, None])
        p_values = np.prod(chances, axis=1, where=is_opposed)
    columns = {
        "seen_in": classes[seen.argmax(axis=1)],
        "samples": seen.sum(axis=1),
        "p_value": np.maximum(p_values, 1e-300),
    }
    return pd.DataFrame(columns, ids.index(genes[rows], "gene")).sort_values(
        "p_value", kind="stable"
    )


def _chances_of_gaps(values: Floats, is_missing: Mask) -> Floats:
    """By gene and sample, the share that the sample lacks of the genes of like mean."""
    seen = np.maximum((~is_missing).sum(axis=1), 1)
    order = np.argsort(np.nansum(values, axis=1) / seen, kind="stable")
    chances = np.ones(values.shape)
    order = order[~is_missing[order].all(axis=1)]
    for band in np.array_split(order, band_count(len(order))):
        chances[band] = (is_missing[band].sum(axis=0) + 1) / (len(band) + 2)
    return chances
