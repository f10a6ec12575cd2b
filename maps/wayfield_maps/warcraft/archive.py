"""The members of a map, from its MPQ archive or from the folder that it was unpacked to."""

import os
from collections.abc import Collection
from pathlib import Path

import mpq

from wayfield_maps.files import check_regular, naming, read_bytes
from wayfield_protocol.errors import InputError

MEMBER_BYTES_MAX = 16 * 1024 * 1024  # twice what the most entities need


def read_members(path: Path, names: Collection[str]) -> dict[str, bytes]:
    """Those of the named members that the map has."""
    return _from_folder(path, names) if path.is_dir() else _from_archive(path, names)


def _from_folder(folder: Path, names: Collection[str]) -> dict[str, bytes]:
    present = {path.name.lower(): path for path in sorted(folder.iterdir())}
    members = {}
    for name in names:
        if path := present.get(name.lower()):
            with naming(name):
                members[name] = read_bytes(path, MEMBER_BYTES_MAX)
    return members


def _from_archive(path: Path, names: Collection[str]) -> dict[str, bytes]:
    check_regular(path)
    path.open("rb").close()  # libmpq would not say why it cannot
    try:
        with mpq.Archive(os.fsencode(path)) as archive:
            return {name: _unpack(archive[name], name) for name in names if name in archive}
    except (mpq.LibmpqError, IndexError):
        raise InputError("not a Warcraft III map archive, or a damaged or protected one") from None


def _unpack(member: mpq.File, name: str) -> bytes:
    if member.unpacked_size > MEMBER_BYTES_MAX:
        raise InputError(f"{name}: unpacks to more than the limit of {MEMBER_BYTES_MAX >> 20} MiB")
    try:
        return bytes(member.read())
    except mpq.LibmpqError:
        raise InputError(f"{name}: damaged, and cannot be unpacked") from None
