import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Compiling makes millions of objects, and at the usual thresholds 7% of it is spent collecting.
gc.set_threshold(50_000, 20, 20)

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def pytest_collection_modifyitems(items):
    """One worker does these compiles while the other does the one that all the rest wait for."""
    items.sort(key=lambda item: not item.get_closest_marker("own_compile"))


@pytest.fixture(scope="session")
def data():
    """The folder of real maps and benchmark problems, which are not ours to distribute."""
    if not DATA.is_dir():
        complain = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        complain("the sample maps are absent from ../shared/data")
    return DATA
