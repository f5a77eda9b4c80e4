"""These are also the tests of `numba_internals`."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from sts_spark.kernels import kernel_cache, threads
from sts_spark.kernels.compiler import kernel, step

FINGERPRINT = """
from sts_spark.kernels.index import fingerprints
from sts_spark.kernels.strings import Strings
print(fingerprints(Strings.of(["a"])))
"""


def python(program, cache=None):
    environment = os.environ | ({"NUMBA_CACHE_DIR": str(cache)} if cache else {})
    command = [sys.executable, "-c", program]
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, check=True, timeout=200
    )


@step
def _doubled(value):
    return 2 * value


@kernel
def _total(values):
    return _doubled(values[0]) + _doubled(1) + _doubled(2)


def test_read_only_arrays_share_a_version_and_other_users_of_numba_are_unharmed(monkeypatch):
    monkeypatch.setattr(kernel_cache, "folder", lambda: None)
    assert _total(np.ones(1)) == _total(np.frombuffer(np.ones(1).tobytes())) == 8
    assert len(_doubled.signatures) == 2
    assert numba.njit(lambda x: max(x.sum(), 1))(np.arange(4)) == 6
    with pytest.raises(TypeError, match="contiguous"):
        _total(np.ones(4)[::2])


def test_a_damaged_cache_is_rebuilt_and_a_full_one_done_without(tmp_path):
    first, warm = python(FINGERPRINT, tmp_path), python(FINGERPRINT, tmp_path)
    assert "Compiling" in first.stderr
    assert (warm.stdout, warm.stderr) == (first.stdout, "")
    (file,) = tmp_path.glob("kernels/*.kernel")
    content = file.read_bytes()
    file.write_bytes(content[:500] + bytes(len(content) - 500))
    assert python(FINGERPRINT, tmp_path).stdout == first.stdout
    assert not python(FINGERPRINT, tmp_path).stderr
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert python(full + FINGERPRINT, tmp_path / "full").stdout == first.stdout
    assert not list(tmp_path.glob("full/kernels/*"))


@pytest.mark.skipif(numba.config.BOUNDSCHECK, reason="the plain run covers it")
def test_a_first_run_has_its_children_compile_all_that_it_needs_and_no_more(tmp_path):
    program = """
import os, sts_spark
from sts_spark.kernels import compiler
parent, compile = os.getpid(), compiler._compile
compiler._compile = lambda *given: compile(*given) if os.getpid() != parent else print(given[0])
sts_spark.Model.load().score(["A well-known New York man paid $5."], ["He didn't pay."])
print(sum(map(len, compiler.KERNELS.values())) >= len(compiler._loaded), len(compiler._loaded))
"""
    out = python(program, tmp_path).stdout
    assert out == f"True {len(list(tmp_path.glob('kernels/*.kernel')))}\n"


def test_a_child_forked_while_other_threads_score_can_score():
    program = """
import os, threading, sts_spark
from tests import invented
pairs, model = invented.pairs(12_000), sts_spark.Model.load()
def work():
    while True:
        model.score(*pairs)
threading.Thread(target=work, daemon=True).start()
for _ in range(8):
    if not (child := os.fork()):
        os._exit(int(model.score(*pairs).max() != 5))
    assert os.waitpid(child, 0)[1] == 0
print("done", flush=True)
os._exit(0)
"""
    assert python(program).stdout == "done\n"


def test_a_containers_limits_are_kept(tmp_path, monkeypatch):
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    (tmp_path / "memory.max").write_text("1000000\n")
    monkeypatch.setattr(threads, "_CGROUP", tmp_path)
    monkeypatch.setattr(threads, "_quota", threads._quota.__wrapped__)
    assert (threads.cores(), threads.memory_bytes()) == (1, 1_000_000)
