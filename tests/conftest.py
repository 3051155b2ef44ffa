from pathlib import Path

import pytest
from hypothesis import settings

from helpers import TORCH, tensorcase

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def launcher():
    """Builds an environment, and gives the path of its `python`."""

    def build(env=TORCH):
        done = tensorcase("env", "build", env)
        assert done.status == 0, done.out + done.err
        return Path(done.out.splitlines()[-1].strip())

    return build
