import collections
import struct

import msgspec
import pytest
import xxhash
import zstandard

import wayfield
from wayfield_protocol.limits import UNPACKED_BYTES_MAX
from wayfield_sim import rng, saves
from wayfield_sim.compiler.jit import entry
from wayfield_sim.rulesets import new_game, restore_game


@pytest.fixture(scope="module")
def saved():
    return new_game(wayfield.load_scenario("hex-skirmish"), 3).save()


def framed(frame):
    return struct.pack("<8sHQ", saves.MAGIC, 1, xxhash.xxh3_64_intdigest(frame)) + frame


def body_of(data):
    return msgspec.msgpack.decode(zstandard.decompress(data[18:]))


def test_every_cut_and_every_flipped_byte_is_refused(saved):
    for index in range(len(saved)):
        flipped = saved[:index] + bytes([saved[index] ^ 4]) + saved[index + 1 :]
        for bad in (saved[:index], flipped):
            with pytest.raises(wayfield.InputError):
                restore_game(bad)


def test_each_fault_has_its_own_message(saved):
    huge = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", UNPACKED_BYTES_MAX + 1)
    for bad, message in [
        (b"name = 'a scenario, not a save'", "not a Wayfield saved state"),
        (saved[:8] + b"\x09\x00" + saved[10:], "format 9 is unknown"),
        (saved[:-1], "cut short or corrupt"),
        (framed(huge), "over 268,435,456"),
        (framed(b"no zstd frame at all"), "saved state: "),
        (saves.seal(b"\x81\xa1x" + b"\x91" * 100_000), "saved state: "),
        (saves.seal(msgspec.msgpack.encode(body_of(saved) | {"seed": 1 << 63})), "seed"),
    ]:
        with pytest.raises(wayfield.InputError, match=message):
            restore_game(bad)


def test_a_key_from_a_later_release_is_skipped(saved):
    later = saves.seal(msgspec.msgpack.encode(body_of(saved) | {"weather": "rain"}))
    assert restore_game(later).state_hash() == restore_game(saved).state_hash()


def test_the_generator_is_splitmix64():
    assert [rng._draw(1234567, i) % (1 << 64) for i in range(2)] == [
        6457827717110365317,
        3203168211198807973,
    ]


def test_compiled_dice_are_fair_and_equal_to_python_ones():
    compiled = entry(rng.roll)
    for seed in (0, -1, (1 << 63) - 1):
        rolls = [compiled(seed, 2, counter, 6) for counter in range(3000)]
        assert rolls == [rng.roll(seed, 2, counter, 6) for counter in range(3000)]
        assert rolls != [compiled(seed, 3, counter, 6) for counter in range(3000)]
        counts = collections.Counter(rolls)
        assert sorted(counts) == list(range(6)) and all(420 < n < 580 for n in counts.values())
    assert compiled(1, 2, 3, 0) == 0
