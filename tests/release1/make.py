"""Makes `files/` with release 1. README.md says how to run it."""

import asyncio
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from facts import game_facts, plain, record_facts, track_facts

import wayfield
from benchmarks.hosting import ServerProcess
from wayfield_sim.compiler.store import as_array

FILES = Path(__file__).resolve().parent / "files"
SOURCE = Path(wayfield.__file__).resolve().parents[1]
CAMPS, HEX = FILES / "scenario.toml", SOURCE / "replays" / "hex-battle.toml"
CLIENT = ["wayfield", "clients/wayfield_client", "protocol/wayfield_protocol", "clients/js"]
ENGINE = ["lab/wayfield_lab", "server/wayfield_server", "sim/wayfield_sim"]
LEFT_OUT = {"__pycache__", "node_modules", "test", "cli", "soak", "viewer", "doctor"}

# Each is (tick, player, order). The third of CAMP_ORDERS and the last are refused.
CAMP_ORDERS = [
    (2, 0, {"type": "harvest", "units": [8], "target": 4}),
    (5, 1, {"type": "patrol", "units": [10, 11], "to": [1200, 816]}),
    (9, 1, {"type": "stop", "units": [6]}),
    (20, 0, {"type": "train", "units": [1], "kind": "peasant"}),
    (600, 0, {"type": "move", "units": [9], "to": [656, 592]}),
    (605, None, {"type": "spawn", "kind": "archer", "owner": 1, "at": [1488, 592]}),
    (610, 1, {"type": "move", "units": [12], "to": [1296, 656]}),
    (612, 0, {"type": "stop", "units": [12]}),
]
HEX_ORDERS = [(3, 0, {"type": "defend", "units": [4]})]


class Played:
    """A paused match on a server, taken forward by its admin."""

    def __init__(self, server, admin, games):
        self.server, self.admin, self.games = server, admin, games
        self.tick, self.answers = 0, []

    async def reach(self, tick):
        if tick > self.tick:
            self.tick = await self.admin.step(tick - self.tick)

    async def give(self, orders):
        for tick, player, order in orders:
            await self.reach(tick)
            sender = self.admin if player is None else self.games[player]
            answer = await sender.send(order)
            if player is not None:
                with suppress(wayfield.ServerError):
                    await sender.route(1, (0, 0))  # its reply shows that the order has arrived
            await self.reach(tick + 1)
            answer = await answer
            if player is not None:
                self.answers.append({"player": player, "order": order, "answer": answer})


@asynccontextmanager
async def played(scenario, players, track):
    """The last of three players leaves at once."""
    async with AsyncExitStack() as stack:
        replays = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "replays"
        flags = ["--map", str(scenario), "--record-track", "on" if track else "off"]
        server = await stack.enter_async_context(ServerProcess(replays, *flags))
        lobby = await stack.enter_async_context(wayfield.lobby(server.address))
        admin = await lobby.create(name="Stored", players=players, paused=True, seed=5)
        stacks = [await stack.enter_async_context(AsyncExitStack()) for _ in range(players)]
        games = [
            await each.enter_async_context(
                wayfield.connect(server.address, match=admin.id, name=name, reconnect_seconds=0)
            )
            for each, name in zip(stacks, ["north", "east", "west"], strict=False)
        ]
        await anext(games[0])
        for each in stacks[2:]:
            await each.aclose()
        await admin.set_speed(4)
        yield Played(server, admin, games)


async def finished(name, scenario, players, orders, ticks, track):
    async with played(scenario, players, track) as match:
        await match.give(orders)
        with suppress(wayfield.ServerError):  # a battle is decided sooner
            await match.reach(ticks)
            await match.admin.end()
        async for _ in match.games[0]:
            pass
        shutil.copy(*match.server.replays.glob("*.wfr"), FILES / name)
    return {"records": record_facts(FILES / name), "track": track_facts(FILES / name)}


async def killed(name, orders, ticks, track):
    async with played(CAMPS, 3, track) as match:
        await match.give(orders)
        await match.reach(ticks)
        await match.server.kill()
        shutil.rmtree(FILES / name, ignore_errors=True)
        shutil.copytree(match.server.replays, FILES / name)
    (replay,) = (FILES / name).glob("*.wfr")
    return {
        "match": match.admin.id,
        "admin_token": match.admin.admin_token,
        "tokens": [game.token for game in match.games],
        "answers": match.answers,
        "records": record_facts(replay),
        "track": track_facts(replay),
    }


def jam_roles(sim):
    entities = as_array(sim.world.entities)[: sim.world.clock.rows]
    roles = {
        "giving_way": entities["yield_tick"] > sim.tick,
        "backing": entities["backing_tick"] > sim.tick,
        "leading": entities["lead_tick"] > sim.tick,
        "retreating": entities["retreat_tick"] > sim.tick,
        "sealed_in": entities["sealed_in"] != 0,
    }
    alive = entities["alive"] != 0
    return {role: entities["id"][chosen & alive].tolist() for role, chosen in roles.items()}


def route_roles(sim):
    entities = sim.entities()
    return {"waiting": entities["id"][entities["wait"] == wayfield.Wait.ROUTE].tolist()}


def saved(name, scenario, seed, tick, roles_of):
    sim = wayfield.Simulation(wayfield.load_scenario(SOURCE / "replays" / scenario), seed)
    sim.run(tick)
    roles = roles_of(sim)
    assert all(roles.values()), roles
    (FILES / name).write_bytes(sim.save())
    return {"state": game_facts(sim), "roles": roles}


async def program_report():
    with tempfile.TemporaryDirectory() as folder:
        async with ServerProcess(Path(folder) / "replays") as server:
            command = [sys.executable, FILES / "program.py", server.address]
            return json.loads(await asyncio.to_thread(subprocess.check_output, command))


def sources(packages):
    for package in (SOURCE / each for each in packages):
        for path in sorted(package.rglob("*")):
            name = path.relative_to(package.parent)
            if path.is_file() and not LEFT_OUT & set(name.parts):
                yield path, name


def pack_code():
    with zipfile.ZipFile(FILES / "client.zip", "w", zipfile.ZIP_DEFLATED) as client:
        for path, name in sources(CLIENT):
            client.write(path, name)
    with tarfile.open(FILES / "engine.tar.xz", "w:xz") as engine:
        for path, name in sources(ENGINE):
            entry = tarfile.TarInfo(str(name))
            entry.size = path.stat().st_size
            with path.open("rb") as file:
                engine.addfile(entry, file)


async def main():
    assert wayfield.Simulation.RULES_VERSION == 1, "this is not release 1"
    pack_code()
    facts = {
        "scenario.toml": game_facts(wayfield.Simulation(wayfield.load_scenario(CAMPS))),
        "jam.save": saved("jam.save", "patrol-through-a-busy-gap.toml", 542, 1112, jam_roles),
        "route-wait.save": saved("route-wait.save", "route-wait.toml", 1, 12, route_roles),
        "program.py": await program_report(),
        "killed-late": await killed("killed-late", CAMP_ORDERS, 630, track=True),
        "killed-early": await killed("killed-early", CAMP_ORDERS[:4], 40, track=False),
    }
    for kind, track in (("tracked", True), ("lean", False)):
        rts, hexes = f"rts-{kind}.wfr", f"hex-{kind}.wfr"
        facts[rts] = await finished(rts, CAMPS, 3, CAMP_ORDERS, 640, track)
        facts[hexes] = await finished(hexes, HEX, 2, HEX_ORDERS, 200, track)
    lines = (f'"{name}": {json.dumps(plain(each))}' for name, each in facts.items())
    (FILES / "facts.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    asyncio.run(main())
