"""Keeps pytest from rewriting our own `assert` statements.

It does that to every package of a distribution that has a pytest plugin, and a kernel whose
assertions were rewritten cannot be compiled.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

_PACKAGES = ("wayfield_sim.", "wayfield_server.", "wayfield_lab.")


class _PlainFinder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path, target) if name.startswith(_PACKAGES) else None


def come_before_pytest() -> None:
    sys.meta_path[:] = [_PlainFinder, *(each for each in sys.meta_path if each is not _PlainFinder)]
