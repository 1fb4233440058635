import gc
import os
import threading

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Tests already fill every core, where a library's idle threads would spin.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("quick")

from engine.jobs.pool import Pool  # noqa: E402
from engine.validation import WARM_MODULES, automatic  # noqa: E402


def pytest_collection_finish():
    gc.freeze()  # Or every full collection would walk all of the libraries again.


class KeptPool(Pool):
    """Outlives the tests that close it: starting workers would be most of the suite's time."""

    def close(self):
        pass


@pytest.fixture(scope="session")
def pool():
    kept = KeptPool(2, WARM_MODULES)
    yield kept
    Pool.close(kept)


@pytest.fixture(scope="session")
def io_pool():
    kept = KeptPool(1, low_priority=True)
    yield kept
    Pool.close(kept)


@pytest.fixture(autouse=True)
def one_repeat(request, monkeypatch):
    """Automatic draws the folds once, unless a test asks for `automatic_repeats`."""
    if "automatic_repeats" not in request.fixturenames:
        monkeypatch.setattr(automatic, "REPEATS", ())


@pytest.fixture
def automatic_repeats():
    """Lets Automatic repeat the folds of a small table, as it does for a user."""


@pytest.fixture(autouse=True)
def own_home_and_no_stray_thread(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path / "home"))
    yield
    threads = [t for t in threading.enumerate() if not isinstance(t, threading._DummyThread)]
    assert threads == [threading.main_thread()]
