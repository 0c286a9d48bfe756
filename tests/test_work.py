"""Threads, forks, Ctrl-C and progress."""

import multiprocessing
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import made_up
import setwise as sw


def table(_=None):
    files = sw.example.EXPRESSION, sw.example.SAMPLES, sw.example.SETS
    return sw.gsea(*files, id_map=sw.example.PROBES, permutations=100).table


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_call_works_in_a_forked_child_and_in_several_threads():
    expected = table()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        made_up.assert_same(pool.apply_async(table).get(60), expected)
    with ThreadPoolExecutor(4) as threads:
        made_up.assert_same(list(threads.map(table, range(8))), [expected] * 8)


@pytest.mark.parametrize(
    ("call", "stage"),
    [
        ("gsea(EXPRESSION, SAMPLES, SETS, permutations=10**8", b"Permutations"),
        (
            "prerank(sw.read_expression(EXPRESSION).iloc[:, :4], SETS, permutations=10**7",
            b"Rankings",
        ),
    ],
)
def test_ctrl_c_stops_a_call_that_would_run_for_hours(call, stage):
    script = (
        "import warnings; warnings.simplefilter('ignore');"
        "import setwise as sw; from setwise.example import *;"
        f"sw.{call}, id_map=PROBES, progress=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as process:
        try:
            assert stage in process.stderr.read(20)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_nothing_is_printed_unless_someone_watches(capfd):
    table()
    assert capfd.readouterr() == ("", "")


def test_importing_loads_no_heavy_library():
    script = "import sys; from setwise import *; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {
        "matplotlib",
        "scipy",
        "jinja2",
        "click",
        "tqdm",
        "pooch",
        "anndata",
        "dask",
    }


def test_numpys_threads_are_as_they_were_after_calls_that_overlap(study):
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: sw.enrich(*study), range(6)))
        assert {own["num_threads"] for own in threadpool_info() if own["user_api"] == "blas"} <= {2}
