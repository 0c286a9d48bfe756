import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import anndata
import dask.array
import numpy as np
import pandas as pd
import pytest
from distributed import Client
from scipy import sparse

import made_up
import setwise as sw
from setwise.engine.cluster import Cluster

# Dask's own sockets and threads are noisy as they close.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture(scope="module")
def client():
    options = {
        "dashboard_address": ":0",
        "host": "127.0.0.1",
        "set_as_default": False,
        "silence_logs": 50,
    }
    with Client(n_workers=2, threads_per_worker=1, **options) as client:
        yield client


@pytest.fixture(params=["threads", "processes", "dask"])
def executor(request):
    if request.param == "dask":
        yield request.getfixturevalue("client").get_executor()
        return
    spawn = multiprocessing.get_context("spawn")
    with (
        ThreadPoolExecutor(2)
        if request.param == "threads"
        else ProcessPoolExecutor(2, spawn) as pool
    ):
        yield pool


def test_results_equal_those_of_one_machine(executor, study, model, monkeypatch):
    monkeypatch.setattr("setwise.inputs.expression.stored_cells._DENSE_VALUES_PER_BLOCK", 2000)
    expression, labels, sets = study
    for analysis, inputs, options in [
        (sw.gsea, study, {}),
        (sw.gsea, study, {"null": "rotation", "metric": "moderated_t", "blocks": [0, 1] * 10}),
        (sw.max_es, study, {"contrast": ("a", "b")}),
        (sw.rank_genes, (expression, labels), {"metric": "sam"}),
        (sw.prerank, (expression.iloc[:, :3] - 8, sets), {}),
        (sw.enrich, study, {"contrast": [("a", "b"), ("b", "a")]}),
        (sw.score_samples, (expression, sets), {}),
        (sw.score_samples, (expression, sets), {"method": "aucell"}),
        (sw.score_samples, (expression, sets), {"method": "zscore"}),
        (
            sw.probe_quality,
            (*made_up.probes(), model),
            # So few shuffles leave verdicts in doubt, and further ones are shared out too.
            {"windows": [20], "genes": made_up.genes(30), "permutations": 30},
        ),
    ]:
        made_up.assert_same(
            analysis(*inputs, **options, executor=executor), analysis(*inputs, **options)
        )


def test_a_worker_killed_in_mid_run_changes_nothing(client, study, monkeypatch):
    victims = [next(iter(client.run(os.getpid).values()))]
    expected = sw.gsea(*study, permutations=20_000)

    def kill_at_first_progress(_, units):
        while victims and units > 0:
            os.kill(victims.pop(), signal.SIGKILL)

    monkeypatch.setattr("setwise.engine.work._Bar.advance", kill_at_first_progress)
    made_up.assert_same(sw.gsea(*study, permutations=20_000, executor=client), expected)
    assert not victims


class Counted:
    pickled = 0

    def __reduce__(self):
        Counted.pickled += 1
        return int, ()


def test_the_shared_input_travels_to_each_worker_once():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert [part for _, part in Cluster(pool).map(max, Counted(), range(1, 200))] == list(
            range(1, 200)
        )
    # A worker may be sent it again while its first copy is still on the way.
    assert Counted.pickled < 10


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix])
def test_cells_in_dask_are_read_a_chunk_at_a_time(client, study, storage, monkeypatch):
    expression, _, sets = study
    chunks = dask.array.from_array(expression.T.to_numpy(), chunks=(6, -1))
    stored = chunks.map_blocks(storage, meta=storage(np.zeros((0, 0))))
    cells = anndata.AnnData(
        stored, obs=pd.DataFrame(index=expression.columns), var=pd.DataFrame(index=expression.index)
    )
    loaded, compute = [], dask.array.Array.compute
    monkeypatch.setattr(
        dask.array.Array, "compute", lambda part: loaded.append(len(part)) or compute(part)
    )
    table = sw.score_samples(cells, sets, executor=client).table
    made_up.assert_same(table, sw.score_samples(expression, sets).table)
    # The first looks, at up to 100 cells, are for their scale.
    assert loaded[-4:] == [6, 6, 6, 2]
