"""What a user adds to a plot of samples: bars of annotations, names and colours."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd

from setwise.base.declarations import Help
from setwise.base.errors import InputError, OptionError, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.matrix import Matrix
from setwise.inputs.arguments import TableLike
from setwise.inputs.options import InputOptions
from setwise.inputs.samples.annotations import Annotations
from setwise.inputs.samples.design import is_measurement
from setwise.output.figures import Components, Figure, HeatMap

Bars = Annotated[
    TableLike | pd.Series | None,
    Help(
        "For a heat map, a sample sheet or some of its columns, to draw as bars above it.",
        command="For a heat map, a sample sheet whose columns are drawn as bars above it.",
    ),
]
SampleNames = Annotated[
    bool | None, Help("Whether a heat map names its samples. By default it names up to 60.")
]
ColourBy = Annotated[
    str | None,
    Help("For the samples' components, the sheet's column to colour by.", metavar="COLUMN"),
]
_MOST_BARS, _MOST_LEVELS = 6, 12


def annotated(figure: Figure, annotations: object, sample_names: bool | None) -> Figure:
    if annotations is None and sample_names is None:
        return figure
    if not isinstance(figure, HeatMap):
        raise InputError("annotations and sample_names are for heat maps, and this plot is none.")
    bars = None if annotations is None else _bars(annotations, figure.values.columns)
    return replace(figure, bars=bars, names_samples=sample_names)


def coloured(figure: Figure, column: str | None) -> Figure:
    if column is None:
        return figure
    if not isinstance(figure, Components):
        raise OptionError("colour_by", "is for the kinds 'samples' and 'adjusted_samples'.")
    if column not in figure.colours:
        raise OptionError(
            "colour_by",
            "must be a column of the sample sheet that has numbers or shared values:"
            f" {listed(figure.colours, 30)}.",
        )
    return replace(figure, colour_by=column)


def _bars(source: object, samples: pd.Index) -> pd.DataFrame:
    """The columns that a bar can show: measurements, and a few categories."""
    matrix = Matrix(np.empty((0, len(samples))), ids.array([]), ids.array(samples))
    sheet = Annotations(None, matrix, InputOptions(), Notes()).covariates(source)
    bars = {
        str(name): column if is_measurement(column.dropna()) else ids.clean(column)
        for name, column in sheet.infer_objects().items()
        if is_measurement(column.dropna())
        or 1 < column.nunique() <= min(_MOST_LEVELS, len(samples) - 1)
    }
    if not 0 < len(bars) <= _MOST_BARS:
        raise InputError(
            f"annotations needs 1 to {_MOST_BARS} columns of numbers, or of 2 to {_MOST_LEVELS}"
            f" classes. It has {listed(bars, 20)}."
        )
    return pd.DataFrame(bars).set_axis(samples)
