"""The examples of docs/architecture.md, applied to a copy of the source and run as Python."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = ("wayfield", "protocol", "server", "sim", "maps", "clients/wayfield_client", "tests/sim")
SECTIONS = ("Adding an order", "Adding a stat", "Adding a wire column")


def examples():
    """Each file or hunk as (language, path, text)."""
    page = (ROOT / "docs" / "architecture.md").read_text()
    for title in SECTIONS:
        section = page.split(f"## {title}\n")[1].split("\n## ")[0]
        for language, block in re.findall(r"```(\w+)\n(.*?)```", section, re.S):
            parts = re.split(r"^# (\S+\.py)\n", block, flags=re.M)[1:]
            for path, text in zip(parts[::2], parts[1::2], strict=True):
                yield language, path, text


def patched(source, hunk):
    lines = hunk.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    assert source.count(old) == 1, old
    return source.replace(old, new)


def test_each_example_passes_its_own_test(tmp_path):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("pyproject.toml", "tests/__init__.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    for language, path, text in examples():
        file = tmp_path / path
        file.write_text(patched(file.read_text(), text) if language == "diff" else text)
    tests = [path for _, path, _ in examples() if path.startswith("tests/")]
    packages = [
        str(tmp_path / each) for each in (".", "protocol", "server", "sim", "maps", "clients")
    ]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *tests, "tests/sim/test_order_catalogue.py"],
        cwd=tmp_path,
        env=os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(packages)},
        capture_output=True,
        text=True,
    )
    assert len(tests) == len(SECTIONS)
    assert done.returncode == 0, done.stdout + done.stderr
