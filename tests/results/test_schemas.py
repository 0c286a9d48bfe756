"""What a release saved opens in every later one."""

import gzip
import json
import subprocess
import sys
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import made_up
import setwise as sw
from cells import cells, differences
from setwise.results import result as result_module

STORED = Path(__file__).parents[1] / "stored/format_1"
LATER = sorted(set(STORED.parent.glob("*/*.setwise")) - set(STORED.glob("*")))


@pytest.fixture(scope="module")
def recorded():
    """Every cell of the samples, as the release that saved them read it."""
    return json.loads(gzip.decompress((STORED / "cells.json.gz").read_bytes()))


@pytest.mark.parametrize("path", sorted(STORED.glob("*.setwise")), ids=lambda path: path.stem)
def test_results_of_format_1_open_with_every_cell(path, recorded, tmp_path):
    result = sw.load(path)
    # The finding is not saved, but worded afresh.
    saved = {name: part for name, part in recorded[path.stem].items() if name != "finding"}
    assert list(differences(saved, cells(result))) == []
    assert result.finding in repr(result)
    assert result.methods.endswith(".")
    for figure in result.figures().values():
        figure()
    made_up.assert_same(sw.load(result.save(tmp_path, report=False)), result)


@pytest.mark.parametrize("path", LATER, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_results_of_later_formats_open_with_every_cell(path):
    saved = json.loads(gzip.decompress(path.with_name("cells.json.gz").read_bytes()))[path.stem]
    result = sw.load(path)
    assert list(differences(saved, cells({part: getattr(result, part) for part in saved}))) == []
    assert result.finding in repr(result)


def test_a_model_of_format_1_opens_with_every_cell(recorded):
    model = sw.LiteratureModel.load(STORED / "model")
    assert list(differences(recorded["model"], cells(model))) == []
    assert model.nearest("G0", 1).index[0] in made_up.genes(20)


def test_a_result_opens_before_its_analysis_was_ever_imported():
    script = "import sys, setwise; print(type(setwise.load(sys.argv[1])).__name__)"
    words = [sys.executable, "-c", script, STORED / "trait.setwise"]
    assert subprocess.check_output(words, text=True).strip() == "TraitResult"


@pytest.fixture
def later_release(monkeypatch):
    """A release in which the result of `srvs` has gained a field."""
    monkeypatch.setattr(result_module, "_CLASSES", {})

    def count_sweeps(parts):
        return parts | {"sweeps": len(parts["trace"])}

    earlier = sw.SrvsResult.schema

    @dataclass(frozen=True, eq=False, repr=False, kw_only=True)
    class LaterResult(sw.SrvsResult):
        schema = replace(
            earlier,
            parts={**earlier.parts, "sweeps": int},
            migrations=(*earlier.migrations, count_sweeps),
        )

        sweeps: int

    return LaterResult


def test_a_new_field_leaves_old_files_whole(later_release, recorded, tmp_path, monkeypatch):
    old = sw.load(STORED / "srvs.setwise")
    assert (type(old), old.sweeps) == (later_release, len(old.trace))
    assert list(differences(recorded["srvs"], cells(old))) == []
    assert sw.load(replace(old, sweeps=7).save(tmp_path, report=False)).sweeps == 7

    monkeypatch.setattr(result_module, "_CLASSES", {"srvs": sw.SrvsResult})
    with pytest.raises(sw.InputError, match="Upgrade setwise"):
        sw.load(tmp_path)


def rewritten(name, change, folder):
    with zipfile.ZipFile(STORED / name) as old, zipfile.ZipFile(folder / name, "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        change(manifest)
        new.writestr("manifest.json", json.dumps(manifest))
        for member in set(old.namelist()) - {"manifest.json"}:
            new.writestr(member, old.read(member))
    return folder / name


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest.update(kind="from the future"), "upgrade setwise"),
        (lambda manifest: manifest.update(format_version=99), "Upgrade setwise"),
        (lambda manifest: manifest.update(format_version=0), "damaged"),
        (lambda manifest: manifest.update(kind="gsea"), "damaged.*table"),
        (lambda manifest: manifest["content"]["dict"].pop("trace"), "damaged.*trace"),
        (lambda manifest: manifest["content"]["dict"].update(trace=3), "damaged.*trace"),
    ],
)
def test_a_file_that_fits_no_schema_is_refused(change, message, tmp_path):
    with pytest.raises(sw.InputError, match=message):
        sw.load(rewritten("srvs.setwise", change, tmp_path))
