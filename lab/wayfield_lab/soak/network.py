"""A soak match through a real server, with every client behind the fault proxy.

The clients only keep digests. Afterwards the server's replay is simulated again as a `CheckedGame`,
and the digests are compared with it.
"""

import asyncio
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import AsyncExitStack
from pathlib import Path

import msgspec
from xxhash import xxh3_64_intdigest

from wayfield_client.channel import Endpoint
from wayfield_client.game import Answer, Game, entered
from wayfield_lab.doctor.diagnosis import Finding
from wayfield_lab.soak.checked_game import CheckedGame, crash
from wayfield_lab.soak.fault_proxy import FaultProxy, fault_proxy
from wayfield_lab.soak.jobs import Job
from wayfield_lab.soak.order_source import OrderSource
from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Resources
from wayfield_protocol.messages import Ack, Create, Join, Spectate
from wayfield_protocol.orders import Order, parse_order
from wayfield_protocol.replay_file import ReplayFile, Step
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.views import View
from wayfield_server.match import Match
from wayfield_server.server import serving
from wayfield_server.settings import Settings

_STANDSTILL_SECONDS = 120
_FAULT_TICKS = 40  # from one change of the proxy's faults to the next, on average


def play_over_network(
    job: Job, scenario: AnyScenario, replay: Path
) -> tuple[CheckedGame, list[Finding]]:
    session = _Session(job, scenario)
    try:
        asyncio.run(session.play(replay))
    except Exception as error:
        cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
        session.failure = msgspec.structs.replace(crash(cause, session.tick), kind="network")
    failures = [session.failure] if session.failure else []
    if not replay.exists():
        return CheckedGame(scenario, job.seed, job.check_every, job.script), failures
    checked, findings = _audit(job, ReplayFile(replay), session)
    return checked, findings or failures


def _digest(rows: Rows, stock: Resources) -> tuple[int, Resources]:
    return xxh3_64_intdigest(rows.tobytes()), stock


class _Session:
    def __init__(self, job: Job, scenario: AnyScenario) -> None:
        self.tick = 0
        self.failure: Finding | None = None
        self.views: dict[tuple[int, int], tuple[int, Resources]] = {}  # by tick and player
        self.answers: list[tuple[int, asyncio.Future[Answer]]] = []
        self._job = job
        self._scenario = scenario
        self._source = OrderSource(scenario, job.seed, job.script is not None)
        self._dice = random.Random(f"weather {job.seed}")
        self._seats: dict[int | None, Game] = {}

    async def play(self, replay: Path) -> None:
        job = self._job
        settings = Settings(replays=replay.parent, max_ticks=job.ticks, script=job.script)
        request = Create(mode="step", deadline_ms=3_600_000, seed=job.seed, observers=True)
        async with serving(settings) as server, AsyncExitStack() as stack:
            await asyncio.shield(server.registry.services.warm(self._scenario))
            match, _ = await server.registry.create(request, replay=replay, scenario=self._scenario)
            ending = server.registry.summary(match)
            proxy = await stack.enter_async_context(fault_proxy(server.address, job.seed))
            for seat in (None, *range(self._scenario.seats)):
                name = match.config.id
                entry = Spectate(name) if seat is None else Join(name, seat=seat)
                joining = entered(Game(Endpoint(proxy.address), entry, ready=True))
                self._seats[seat] = await stack.enter_async_context(joining)
            async with asyncio.timeout(_STANDSTILL_SECONDS) as self._watchdog:
                async with asyncio.TaskGroup() as clients:
                    clients.create_task(self._observe(match))
                    for player in range(self._scenario.seats):
                        clients.create_task(self._play_seat(player, proxy))
                await ending

    async def _observe(self, match: Match) -> None:
        """Chaos needs the whole table. Its orders go through the seats that they are for."""
        async for view in self._seats[None]:
            for player, order in self._source.chaos_orders(view.tick, view.rows):
                if player is not None:
                    await self._send(player, order)
                elif not match.tick_loop.ending:
                    match.tick_loop.script(order).add_done_callback(asyncio.Future.exception)

    async def _play_seat(self, player: int, proxy: FaultProxy) -> None:
        source = self._source
        async for view in self._seats[player]:
            self._note(player, view)
            source.tell(player, view.events)
            if source.is_bots_turn(view.tick):
                for order in source.bot_orders(player, view):
                    await self._send(player, order)
            if self._dice.randrange(_FAULT_TICKS * (len(self._seats) - 1)) == 0:
                self._change_faults(proxy)

    async def _send(self, player: int, order: Order) -> None:
        if player in self._seats:
            self.answers.append((player, await self._seats[player].send(order)))

    def _note(self, player: int, view: View) -> None:
        self.tick = view.tick
        self.views[view.tick, player] = _digest(view.rows, view.resources)
        self._watchdog.reschedule(asyncio.get_running_loop().time() + _STANDSTILL_SECONDS)

    def _change_faults(self, proxy: FaultProxy) -> None:
        dice = self._dice
        direction = dice.choice((proxy.up, proxy.down))
        direction.delay_seconds = dice.choice((0, 0, 0, 0.002))
        direction.fragment_bytes = dice.choice((None, None, None, 400, 40))
        if dice.random() < 0.3:
            direction.stall()
            asyncio.get_running_loop().call_later(dice.uniform(0.01, 0.1), direction.resume)
        if dice.random() < 0.3:  # a moment later, so that orders and answers are on their way
            asyncio.get_running_loop().call_later(dice.uniform(0, 0.02), proxy.cut)


def _audit(job: Job, replay: ReplayFile, session: _Session) -> tuple[CheckedGame, list[Finding]]:
    checked = CheckedGame(replay.header.scenario, job.seed, job.check_every, job.script)
    findings: list[Finding] = []
    for step in replay.steps(0):
        if step.stamp.tick > checked.game.tick:
            given = [(o.player, parse_order(o.order)) for o in step.orders if not o.scripted]
            findings = checked.step(given)
        if findings := findings or list(_differences(checked, step, session)):
            break
    last = checked.close()
    return checked, findings or last or list(_lost_orders(replay, session))


def _differences(checked: CheckedGame, step: Step, session: _Session) -> Iterator[Finding]:
    game = checked.game
    if game.state_hash() != step.stamp.hash.hex():
        yield Finding("desync", game.tick, 0, "the server's hash is not that of its own replay")
    for player in range(len(checked.frame.resources)):
        seen = session.views.get((game.tick, player))
        if seen and seen != _digest(game.observe(player), game.resources(player)):
            yield Finding("network", game.tick, 0, f"player {player} was shown a wrong view")


def _lost_orders(replay: ReplayFile, session: _Session) -> Iterator[Finding]:
    """An order runs once at most, and an acknowledged one at the tick that its answer gives."""
    ran = [
        (o.player, o.seq, tick + 1)
        for tick, o in replay.orders()
        if o.player is not None and not o.scripted
    ]
    times, runs = Counter(each[:2] for each in ran), set(ran)
    for player, seq, tick in ran:
        if times[player, seq] > 1:
            yield Finding("network", tick, 0, f"player {player}'s order {seq} ran more than once")
    for player, future in session.answers:
        answer = future.result() if future.done() else None
        if isinstance(answer, Ack) and (player, answer.seq, answer.tick) not in runs:
            detail = f"player {player}'s order {answer.seq} was acknowledged but did not run then"
            yield Finding("network", answer.tick, 0, detail)
