import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of other people's real data, which is not part of the project."""
    folder = os.environ.get("FACESPACE_REFERENCE_DATA")
    if not folder:
        pytest.skip("FACESPACE_REFERENCE_DATA does not name the folder of reference data")
    return Path(folder).resolve()
