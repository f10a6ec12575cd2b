"""The members of a map, from its MPQ archive or from the folder that it was unpacked to."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeVar

from wayfield_maps.files import check_regular, naming, read_bytes
from wayfield_protocol.errors import InputError

T = TypeVar("T")

MEMBER_BYTES_MAX = 16 * 1024 * 1024  # twice what the most entities need


class Archive:
    """One map's members, and the warnings that reading them has given so far."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: list[str] = []

    def parsed(self, name: str, parse: Callable[[bytes], T]) -> T | None:
        """None if the map has no such member."""
        data = read_members(self.path, [name]).get(name)
        with naming(name):
            return None if data is None else parse(data)

    def parsed_if_whole(self, name: str, parse: Callable[[bytes], T]) -> T | None:
        """For a member that a map can do without: damage gives a warning."""
        try:
            return self.parsed(name, parse)
        except InputError as error:
            self.warnings.append(f"{error}; it was not read")
            return None


def read_members(path: Path, names: Collection[str]) -> dict[str, bytes]:
    """Those of the named members that the map has. A backslash in a name separates folders."""
    return _from_folder(path, names) if path.is_dir() else _from_archive(path, names)


def _from_folder(folder: Path, names: Collection[str]) -> dict[str, bytes]:
    members = {}
    for name in names:
        if path := _find(folder, name):
            with naming(name):
                members[name] = read_bytes(path, MEMBER_BYTES_MAX)
    return members


def _find(folder: Path, name: str) -> Path | None:
    """Match each part against a listing, in any case, so that no name leads out of the map."""
    path = folder
    for part in name.lower().split("\\"):
        listing = sorted(path.iterdir()) if path.is_dir() else []
        if not (matches := [each for each in listing if each.name.lower() == part]):
            return None
        path = matches[-1]
    return path


def _from_archive(path: Path, names: Collection[str]) -> dict[str, bytes]:
    check_regular(path)
    path.open("rb").close()  # libmpq would not say why it cannot
    try:
        import mpq  # native code, which other maps must not depend on
    except (ImportError, OSError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"archives need libmpq, which cannot load ({cause}); an unpacked map does not"
        ) from None

    def unpack(member: mpq.File, name: str) -> bytes:
        if member.unpacked_size > MEMBER_BYTES_MAX:
            limit = MEMBER_BYTES_MAX >> 20
            raise InputError(f"{name}: unpacks to more than the limit of {limit} MiB")
        try:
            return bytes(member.read())
        except mpq.LibmpqError:
            raise InputError(f"{name}: damaged, and cannot be unpacked") from None

    try:
        with mpq.Archive(os.fsencode(path)) as archive:
            return {name: unpack(archive[name], name) for name in names if name in archive}
    except (mpq.LibmpqError, IndexError):
        raise InputError("not a Warcraft III map archive, or a damaged or protected one") from None
