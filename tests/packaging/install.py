"""`make install-test`: each way of installing gives a `wayfield` that plays the demo.

Each gets a new virtual environment and runs in an empty folder. The git URL installs the last
commit, and the other two the working tree.
"""

import json
import os
import subprocess
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
WHERE = "import wayfield_sim; print(wayfield_sim.__file__)"


def call(*words, cwd):
    done = subprocess.run(words, cwd=cwd, env=ENVIRONMENT, check=True, stdout=subprocess.PIPE)
    return done.stdout.decode()


def pip(tools, *words):
    call(tools / "pip", "--quiet", "--disable-pip-version-check", *words, cwd=ROOT)


def built_wheel(tools, folder):
    pip(tools, "wheel", "--no-deps", "--wheel-dir", folder / "dist", ".")
    (wheel,) = (folder / "dist").glob("*.whl")
    return wheel


def demo_hash(way):
    with TemporaryDirectory(prefix="wayfield-install-") as name:
        folder = Path(name).resolve()
        tools, elsewhere = folder / "venv" / "bin", folder / "elsewhere"
        elsewhere.mkdir()
        venv.create(tools.parent, with_pip=True)
        pip(tools, "install", built_wheel(tools, folder) if way == "wheel" else way)
        assert call(tools / "python", "-c", WHERE, cwd=elsewhere).startswith(str(folder))
        demo = json.loads(call(tools / "wayfield", "demo", "--fast", "--json", cwd=elsewhere))
        assert demo["verified"] and (elsewhere / "demo.wfr").is_file()
        assert all(player["gold_mined"] and player["lumber_cut"] for player in demo["players"])
        call(tools / "wayfield", "soak", "--matches=1", "--ticks=100", cwd=elsewhere)
    print(f"pip install {way}: the demo verified, with hash {demo['hash']}", flush=True)
    return demo["hash"]


if __name__ == "__main__":
    hashes = {demo_hash(way) for way in (".", "wheel", f"git+{ROOT.as_uri()}")}
    assert len(hashes) == 1, "the installs play differently; is every change committed?"
