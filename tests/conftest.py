import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings
from matplotlib import pyplot
from threadpoolctl import threadpool_limits

import made_up
import setwise as sw

matplotlib.use("Agg")
shared = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=60, **shared)
settings.register_profile("fuzz", max_examples=5000, **shared)
# The other workers have the other cores, on which NumPy's idle threads would spin.
threadpool_limits(1 if "PYTEST_XDIST_WORKER" in os.environ else None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    os.environ["SETWISE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data():
    """The folder of public data, which the project may not redistribute."""
    folder = Path(os.environ.get("SETWISE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data is absent; SETWISE_DATA names its folder")
    return folder


@pytest.fixture(scope="session")
def bcrabl(data):
    expression = sw.read_expression(data / "bcrabl/bcrabl.gct.gz")
    return expression, sw.read_labels(data / "bcrabl/bcrabl.cls").set_axis(expression.columns)


@pytest.fixture(scope="session")
def hallmarks(data):
    return sw.read_gene_sets(data / "sets/hallmark.gmt")


@pytest.fixture(scope="session")
def go(data):
    return sw.read_gene_sets(data / "sets/go_bp.gmt.gz")


@pytest.fixture(scope="session")
def golub():
    """The example's real study: expression, labels and sets."""
    expression = sw.collapse(sw.example.EXPRESSION, sw.example.PROBES)
    return expression, sw.read_labels(sw.example.SAMPLES), sw.read_gene_sets(sw.example.SETS)


@pytest.fixture
def study():
    return made_up.study()


@pytest.fixture(scope="session")
def model():
    return sw.LiteratureModel.from_documents(made_up.documents(), concepts=30)


@pytest.fixture(scope="session")
def results(model):
    return made_up.results(model)


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write_file
