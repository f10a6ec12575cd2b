"""Small Warcraft III maps, written member by member."""

import math
import struct

import mpq


def record(name, x, y, facing=270):
    return struct.pack("<4si7f", name.encode(), 0, x, y, 0, math.radians(facing), 1, 1, 1)


def doodad(name, x, y, facing=270, life=100):
    return record(name, x, y, facing) + struct.pack("<2Bi", 2, life, 0)


def unit(name, x, y, owner=15, gold=0, region=-1):
    rest = struct.pack("<Bi2x2i", 2, owner, -1, -1) + struct.pack("<2if3i", 0, gold, -1, 1, 0, 0)
    return record(name, x, y) + rest + struct.pack("<4i", -1, -1, region, 0)


def objects(*records):
    return struct.pack("<4s3i", b"W3do", 7, 9, len(records)) + b"".join(records)


def doodads(*records):
    return objects(*records) + bytes(8)


def object_data(version, *definitions):
    """Each definition is its base id, its own id or None, and its fields."""

    def field(name, value):
        if isinstance(value, str):
            return name.encode() + struct.pack("<i", 3) + value.encode() + bytes(5)
        return name.encode() + struct.pack("<if4x", 1, value)

    def table(entries):
        sets = struct.pack("<2i", 1, 0) if version == 3 else b""
        return struct.pack("<i", len(entries)) + b"".join(
            struct.pack("<4s4s", base.encode(), (own or "").encode())
            + sets
            + struct.pack("<i", len(fields))
            + b"".join(field(*each) for each in fields.items())
            for base, own, fields in entries
        )

    changed = [each for each in definitions if not each[1]]
    return struct.pack("<i", version) + table(changed) + table([e for e in definitions if e[1]])


def regions(rectangles):
    return struct.pack("<2i", 5, len(rectangles)) + b"".join(
        struct.pack("<4f", *box) + b"Exit\0" + struct.pack("<i4x", number) + b"Wind\0" + bytes(4)
        for number, box in rectangles.items()
    )


def reign_of_chaos_info(*starts):
    head = struct.pack("<3i", 18, 1, 4448) + b"Name\0Author\0About\0Two\0" + bytes(60) + b"L"
    screens = (struct.pack("<i", -1) + b"Text\0Title\0Subtitle\0") * 2
    players = b"".join(
        struct.pack("<4i", number, 1, 1, 0) + b"Player\0" + struct.pack("<2f8x", *at)
        for number, at in enumerate(starts)
    )
    return head + screens + struct.pack("<i", len(starts)) + players


def ground(cells):
    """Open ground, centred on the world's origin."""
    corners, edge = cells // 4 + 1, -16 * cells
    return {
        "war3map.wpm": struct.pack("<4s3i", b"MP3W", 0, cells, cells) + b"\x60" * cells**2,
        "war3map.w3e": struct.pack(
            "<4sic5i2f", b"W3E!", 11, b"L", 0, 0, 0, corners, corners, edge, edge
        )
        + struct.pack("<2H3B", 8192 + 40, 8192 + 400, 0x40, 0, 3) * corners**2,
    }


# A map of 32 x 32 cells with one of everything.
TINY = ground(32) | {
    "war3map.doo": doodads(
        doodad("LTlt", 448, 448),
        doodad("NTtc", 448, -448),
        doodad("LTlt", 320, 448, life=0),
        doodad("LTlt", 9999, 0),
        doodad("YTfb", -480, -480),
        doodad("B000", 0, 0),
    ),
    "war3mapUnits.doo": objects(
        unit("sloc", 64, 0, 0), unit("ngol", -320, 320, 15, 777), unit("hfoo", 0, 0, 1, 12500)
    ),
}


def unpacked(folder, files):
    for name, content in files.items():
        if content is not None:
            path = folder / name.upper().replace("\\", "/")
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
    return folder


def packed(path, files):
    with mpq.Writer(path, max_files=16) as archive:
        for name, content in files.items():
            zipped = mpq.FileCreateOptions.compressed(mpq.COMPRESSION_ZLIB, mpq.COMPRESSION_ZLIB)
            archive.add(name, content, zipped)
    return path
