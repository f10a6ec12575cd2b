"""Where release 1's files are, and what it reported of them."""

import json
from pathlib import Path

FILES = Path(__file__).parent / "files"
FACTS = json.loads((FILES / "facts.json").read_text())


def replay_in(folder):
    (replay,) = folder.glob("*.wfr")
    return replay
