"""Kill a busy server at random moments, and hold its replays against what its clients were told."""

import asyncio
import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import wayfield
from benchmarks.hosting import ServerProcess
from benchmarks.report import Row, show
from wayfield_lab.verify.hashes import verify
from wayfield_protocol.replay_file import ReplayFile

KILLS = 50
MAP = "two-fords"
TOKEN = "benchmark"


class Tally(NamedTuple):
    acknowledged: int
    lost: int  # answered, but not in the replay at the tick that the answer gave
    repeated: int
    replays: int
    unverified: int  # counting each replay as it stood after each kill


async def give_orders(game: wayfield.Game, chance: random.Random, answers: list) -> None:
    async for view in game:
        units = view.entities("peasant")
        for unit in units[units["owner"] == game.player][:2]:
            to = [unit["x"] + chance.uniform(-200, 200), unit["y"] + chance.uniform(-200, 200)]
            answers.append(await game.send({"type": "move", "units": [unit["id"]], "to": to}))


def unverified(folder: Path) -> int:
    return sum(not verify(ReplayFile(path)).ok for path in folder.glob("*.wfr"))


async def survive_kills(folder: Path, kills: int, seed: int) -> Tally:
    """One match runs in real time and one in step mode, so that many kills land inside a tick."""
    chance, failures = random.Random(seed), 0
    answers: dict[tuple[str, int], list] = {}

    async def play(address: str, match: str, seat: int) -> None:
        async with wayfield.connect(address, match=match, seat=seat) as game:
            await give_orders(game, random.Random(seed + seat), answers[match, seat])

    async def all_playing() -> None:
        counts = {seat: len(given) for seat, given in answers.items()}
        while any(len(answers[seat]) < count + 4 for seat, count in counts.items()):  # noqa: ASYNC110
            await asyncio.sleep(0.02)

    async with (
        ServerProcess(folder / "replays", "--map", MAP, "--admin-token", TOKEN) as server,
        asyncio.TaskGroup() as players,
    ):
        async with wayfield.lobby(server.address) as lobby:
            matches = [(await lobby.create(mode=mode)).id for mode in ("realtime", "step")]
        answers.update({(match, seat): [] for match in matches for seat in (0, 1)})
        for match, seat in answers:
            players.create_task(play(server.address, match, seat))
        for _ in range(kills):
            await all_playing()
            await asyncio.sleep(chance.uniform(0, 0.3))
            await server.kill()
            failures += await asyncio.to_thread(unverified, server.replays)
            await server.start()
        await all_playing()
        async with wayfield.lobby(server.address) as lobby:
            for match in matches:
                await lobby.admin(match, TOKEN).end()

    replays = [ReplayFile(path) for path in server.replays.glob("*.wfr")]
    recorded = [
        (replay.header.meta["match"], each.player, each.seq, tick + 1)
        for replay in replays
        for tick, each in replay.orders()
    ]
    told = {
        (*seat, answer.seq, answer.tick)
        for seat, given in answers.items()
        for answer in (future.result() for future in given)
        if answer.tick is not None
    }
    repeated = sum(count - 1 for count in Counter(each[:3] for each in recorded).values())
    failures += unverified(server.replays)
    return Tally(len(told), len(told - set(recorded)), repeated, len(replays), failures)


def measure() -> list[Row]:
    with TemporaryDirectory() as folder:
        tally = asyncio.run(survive_kills(Path(folder), KILLS, seed=1))
    lost = f"{tally.lost} of {tally.acknowledged:,}"
    return [
        Row(f"Answered orders lost in {KILLS} kills", lost, "0", tally.lost == 0),
        Row("Orders that ran twice", str(tally.repeated), "0", tally.repeated == 0),
        Row("Replays that failed to verify", str(tally.unverified), "0", tally.unverified == 0),
    ]


if __name__ == "__main__":
    show(rows := measure())
    raise SystemExit(not all(row.met for row in rows))
