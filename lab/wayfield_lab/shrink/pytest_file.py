"""The test that `replay shrink --test` writes beside a shrunk scenario."""

import json
import os
import re
from pathlib import Path

from wayfield_protocol.user_code import UserCode


def path_for(case: Path) -> Path:
    return case.with_name(f"test_{re.sub(r'[^A-Za-z0-9]', '_', case.stem)}.py")


def text_for(case: Path, keep: UserCode | None) -> str:
    """Its paths are relative to itself, so the project may move."""
    arguments = f"HERE / {_literal(case.name)}"
    if keep:
        file = Path(os.path.relpath(keep.path, case.parent.resolve())).as_posix()
        arguments += f", symptom=str(HERE / {_literal(f'{file}:{keep.name}')})"
    return f'''\
from pathlib import Path

import wayfield

HERE = Path(__file__).parent


def {path_for(case).stem}():
    """Fails while the fault shows. `rules=`, `bots=` and `script=` put your own into the case."""
    wayfield.check({arguments})
'''


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)
