import os
from pathlib import Path

import pytest
from hypothesis import settings

import lsc_core as lsc

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory):
    """Tests, and the notebooks that they run, share one new cache and leave the user's alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LSC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("LSC_DATA"):
        pytest.skip("LSC_DATA does not name a folder of real data")
    return Path(os.environ["LSC_DATA"])


@pytest.fixture(scope="session")
def sotu(cache_folder):
    return lsc.read_corpus("sotu")
