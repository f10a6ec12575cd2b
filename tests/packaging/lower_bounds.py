"""`make bounds-test`: tests with each dependency at the lowest version that pyproject.toml allows.

Any arguments go to pytest, in place of a selection that uses every dependency.
"""

import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ("pytest", "pytest-asyncio", "hypothesis", "playwright", "pyyaml", "scipy")
SELECTION = (
    "tests/maps",
    "tests/replay/test_commands.py",
    "tests/replay/test_recording.py",
    "tests/server/test_access.py",
    "tests/server/test_files.py",
    "tests/server/test_lockstep.py",
    "tests/server/test_wire.py",
    "tests/viewer/test_websocket.py",
    "tests/bot/test_tournament.py",
    # Each msgspec lays the schema out in its own way, so it is generated with the pinned one.
    "--deselect=tests/server/test_wire.py::test_the_generated_files_are_current",
)


def lowest_versions():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return ["==".join(re.match(r"(.+?)>=([^,]+)", each).groups()) for each in wanted]


if __name__ == "__main__":
    with TemporaryDirectory(prefix="wayfield-bounds-") as folder:
        venv.create(folder, with_pip=True)
        module = Path(folder) / "bin" / "python", "-m"
        install = "pip", "install", "--quiet", "--editable", ".", *lowest_versions(), *TOOLS
        subprocess.run([*module, *install], cwd=ROOT, check=True)
        sys.exit(subprocess.call([*module, "pytest", *(sys.argv[1:] or SELECTION)], cwd=ROOT))
