"""`python -m wayfield_lab.precompile` compiles every kernel into the cache, as an image must."""

import pkgutil
from importlib import import_module

from wayfield_sim.compiler.jit import Entry


def entries() -> list[Entry]:
    """Every compiled function that Python can call."""
    found = []
    for package in map(import_module, ("wayfield_sim", "wayfield_server", "wayfield_lab")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            names = vars(import_module(module.name))
            found += [each for each in names.values() if isinstance(each, Entry)]
    return list(dict.fromkeys(found))


if __name__ == "__main__":
    for each in entries():
        each.load()
