import subprocess
import sys

import pytest


@pytest.fixture
def wayfield(tmp_path):
    """Runs the command line in the test's own folder."""

    def run(*words):
        command = [sys.executable, "-m", "wayfield", *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=400)

    return run
