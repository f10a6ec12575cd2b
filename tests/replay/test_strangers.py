"""A stranger's file gives an `InputError` or works. It never crashes, or unpacks without limit."""

import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
import zstandard

import wayfield
from tests.replay.helpers import records, sealed, with_header
from wayfield_protocol.limits import UNPACKED_BYTES_MAX
from wayfield_protocol.replay_format import MAGIC, pack_record


@pytest.mark.parametrize(("what", "count"), [("replays", 150), ("saves", 300)])
def test_seeded_mutations_with_valid_checksums(tmp_path, what, count):
    command = [sys.executable, Path(__file__).with_name("mutations.py"), what, tmp_path, str(count)]
    child = subprocess.run(command, capture_output=True, text=True, timeout=400)
    last = child.stdout.split()[-1:]
    assert child.returncode == 0, f"seed {last}: {child.stderr[-2000:]}"
    assert count // 10 < int(*last) < count


def test_a_header_that_unpacks_past_the_limit_is_refused(tmp_path):
    packer = zstandard.ZstdCompressor().compressobj()
    bomb = packer.compress(b"\x81\xa1x\xc6\xff\xff\xff\xff")
    bomb += b"".join(packer.compress(bytes(1 << 24)) for _ in range(UNPACKED_BYTES_MAX >> 23))
    (path := tmp_path / "bomb.wfr").write_bytes(
        MAGIC + pack_record(ord("H"), bomb + packer.flush())
    )
    with pytest.raises(wayfield.InputError, match="corrupt at byte 8"):
        wayfield.open_replay(path)


def test_a_tick_that_claims_too_much_track_is_refused(match, tmp_path):
    found = records(match.read_bytes())
    tick, state_hash, _, blocks = msgspec.msgpack.decode(found[1][1])
    found[1][1] = msgspec.msgpack.encode([tick, state_hash, UNPACKED_BYTES_MAX + 1, blocks])
    (path := tmp_path / "greedy.wfr").write_bytes(sealed(found))
    with pytest.raises(wayfield.InputError, match="corrupt"):
        wayfield.open_replay(path).seek(0)


def test_nesting_without_end_is_refused(match, tmp_path):
    found = records(match.read_bytes())
    found[0][1] = b"\x81\xa1x" + b"\x91" * 200_000
    (path := tmp_path / "deep.wfr").write_bytes(sealed(found))
    with pytest.raises(wayfield.InputError, match="corrupt"):
        wayfield.open_replay(path)


@pytest.mark.parametrize("odd", [msgspec.msgpack.Ext(1, b"?"), {(1, 2): 3}])
def test_free_form_fields_hold_only_plain_data(cli, match, tmp_path, odd):
    with_header(match, tmp_path / "odd.wfr", lambda header: header.update(meta={"odd": odd}))
    result = cli("replay", "info", "odd.wfr", "--json")
    assert (result.status, "corrupt" in result.err) == (2, True)
