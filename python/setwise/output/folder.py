"""A result's folder: which files in it are ours, and how they are replaced together."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from setwise.base.errors import InputError, listed
from setwise.formats import archive, overwriting, writing, xlsx
from setwise.formats.parquet import write_parquet
from setwise.formats.tsv import write_tsv
from setwise.output import plots, report, workbook
from setwise.output.summary import Summary

RECORD = archive.RECORD
#: A table with more columns than this, as of many cells, goes to Parquet with a row for each.
_WIDEST_TSV = 2000


def _write_table(stem: Path, table: pd.DataFrame) -> None:
    if table.shape[1] > _WIDEST_TSV:
        table.T.to_parquet(stem.with_suffix(".parquet"), use_dictionary=False)
    elif len(table) >= xlsx.MOST_ROWS:
        write_parquet(table, stem.with_suffix(".parquet"))
    else:
        with stem.with_suffix(".tsv").open("wb") as file:
            write_tsv(table, file)


def _files_to_replace(folder: Path, names: list[str]) -> set[str]:
    """The files of any earlier result in `folder`, if a result with `names` may take its place."""
    record = folder / RECORD
    if overwriting.holds_model(record):
        overwriting.refuse_saved(record)
    header = archive.header_of(record)
    # A damaged record cannot say which files are its own, so those in the way are taken to be.
    claimed = header.files if header else names if record.is_file() else ()
    # Only names that are really in the folder count, so none can point outside it.
    present = {file.name for file in folder.glob("*") if not file.is_dir()}
    ours = present & {RECORD, *claimed}
    if foreign := [name for name in names if os.path.lexists(folder / name) and name not in ours]:
        raise InputError(
            f"{folder} has {listed(foreign)}, which setwise did not write and will not overwrite."
            " Choose another folder."
        )
    overwriting.refuse_input(record)
    for name in sorted(ours - {RECORD}):
        overwriting.check(folder / name)
    return ours


def save(
    summary: Summary,
    folder: Path,
    write_record: Callable[[Path, tuple[str, ...]], None],
    *,
    with_report: bool,
    with_workbook: bool = False,
) -> None:
    """`write_record` gets the record's path, and the names of the files beside it."""
    with _replacing_result(folder) as staged:
        for name, table in summary.tables().items():
            _write_table(staged / name, table)
        if len(dropped := summary.dropped()):
            _write_table(staged / "dropped", dropped.set_index("item"))
        if with_report:
            pictures = plots.as_pngs(summary.figures)
            (staged / "report.html").write_bytes(report.render(summary, pictures))
            for name, picture in pictures.items():
                (staged / f"{name}.png").write_bytes(picture)
        if with_workbook:
            (staged / "result.xlsx").write_bytes(workbook.render(summary))
        write_record(staged / RECORD, tuple(sorted(file.name for file in staged.iterdir())))


def check_ahead(folder: Path) -> None:
    """Refuse, before the work is done, a folder to which its result could not be saved."""
    nearest = next(
        path for path in [folder.absolute(), *folder.absolute().parents] if path.exists()
    )
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write to the folder {folder}.")
    _files_to_replace(folder, ["table.tsv", "report.html"])


@contextmanager
def _replacing_result(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files replace the result in `folder` if the writing succeeds."""
    with writing.failing_as(folder), writing.staging(folder) as scratch:
        staged, earlier = scratch / "new", scratch / "earlier"
        staged.mkdir()
        earlier.mkdir()
        yield staged
        writing.flush_to_disk(staged / RECORD)
        with writing.taking_turn(folder):
            _swap(folder, staged, earlier)


def _swap(folder: Path, staged: Path, earlier: Path) -> None:
    """Old files leave before the record changes and new ones come after, so they never mix."""
    names = sorted(file.name for file in staged.iterdir())
    ours = _files_to_replace(folder, names)
    links = {name for name in names if writing.is_written_through(folder / name)}
    for name in ours.intersection(names):
        writing.keep_mode(staged / name, folder / name)
    try:
        for name in ours - links - {RECORD}:
            with writing.failing_as(folder / name):
                (folder / name).replace(earlier / name)
        writing.move_in(staged / RECORD, folder / RECORD)
    finally:
        # The record decides: whichever one is in place gets its own files beside it.
        for file in list((earlier if (staged / RECORD).exists() else staged).iterdir()):
            writing.move_in(file, folder / file.name)
