"""All the matches of one server: making, finding, resuming and freeing them."""

import asyncio
import logging
import secrets
from pathlib import Path

from wayfield_protocol.errors import InputError
from wayfield_protocol.messages import Create, MatchInfo, Over
from wayfield_protocol.rulesets import AnyScenario
from wayfield_server.access import Denied, digest, new_token, unlocks
from wayfield_server.allowances import Addresses
from wayfield_server.catalogue import Catalogue
from wayfield_server.computers import seat_computers
from wayfield_server.estimates import starting_seconds
from wayfield_server.logs import log, log_failure
from wayfield_server.match import SHUTDOWN, Match, MatchResult
from wayfield_server.migration import LaterRulesError
from wayfield_server.peer import Peer
from wayfield_server.public_scenario import PublicScenario
from wayfield_server.replay_folder import MatchConfig, MatchLock, ResumeInfo, ScriptLabel
from wayfield_server.resuming import FatalTickError
from wayfield_server.scheduler import Share
from wayfield_server.scripts import ScriptMissingError
from wayfield_server.services import Services
from wayfield_server.settings import Settings
from wayfield_sim.rulesets import require_scripts, runs_scripts

_RESULTS_KEPT = 256  # for players who were away when their match ended
_STATES = ("lobby", "starting", "running", "paused")


class MatchRegistry:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.catalogue = Catalogue(settings)
        self.open_scenario = self.catalogue.open_scenario
        self._open_public = PublicScenario(self.open_scenario)
        if settings.script is not None:
            require_scripts(self.open_scenario)
        self.services = Services(settings)
        self.metrics = self.services.metrics
        self.tcp_port = 0  # once it is bound
        self.peers: set[Peer] = set()
        self.matches: dict[str, Match] = {}
        self.addresses = Addresses(settings, self.matches)
        self.results: dict[str, Over] = {}
        self._password = digest(settings.password)
        self._admin = digest(settings.admin_token)
        self._lives: dict[str, asyncio.Task[MatchResult]] = {}
        self._recovering: dict[str, tuple[MatchLock, asyncio.Task[None]]] = {}
        self._closing = False

    def start(self) -> None:
        """Begin compiling, and resuming what an earlier server left unfinished."""
        self.services.warm(self.open_scenario)
        for lock, resume_info in self.services.replays.orphans():
            task = asyncio.create_task(self._recover(lock, resume_info))
            self._recovering[resume_info.config.id] = lock, task

    async def close(self) -> None:
        """Close every replay, leaving running matches for the next server."""
        self._closing = True
        for lock, task in list(self._recovering.values()):
            task.cancel()
            lock.release()
        for match in self.matches.values():
            match.tick_loop.end(SHUTDOWN)
        await asyncio.gather(*self._lives.values())
        for peer in list(self.peers):
            peer.drop("shutdown", "the server is stopping")
        self.services.close()

    # Access.

    def admits(self, password: str) -> bool:
        return not self._password or unlocks(password, self._password)

    def may_create(self, token: str) -> bool:
        return self.settings.anyone_creates or unlocks(token, self._admin)

    def is_admin(self, token: str, match: Match) -> bool:
        return unlocks(token, self._admin) | unlocks(token, match.config.admin_digest)

    # Finding matches.

    @property
    def overloaded(self) -> bool:
        return self.services.load.overloaded(self.services.loop.time())

    def listing(self) -> tuple[MatchInfo, ...]:
        if not self._no_room():
            self.open_match()
        return tuple(match.info() for match in self.matches.values())

    def find(self, match_id: str) -> Match:
        match = self.matches.get(match_id)
        if match and not match.tick_loop.ending:
            return match
        if match or self._closing or match_id in self._recovering:
            raise Denied("try_again", "the match is being resumed or closed")
        if match_id in self.results:
            raise Denied("match_over", "the match is over")
        raise Denied("no_such_match", f"there is no match {match_id!r}")

    def open_match(self) -> Match:
        """The lobby that a plain `join` enters. There is a new one whenever the last is full."""
        for match in self.matches.values():
            if match.config.open and match.state == "lobby" and not match.roster.full:
                return match
        settings = self.settings
        config = MatchConfig(
            id=self._new_id(),
            name="Open match",
            map=self.catalogue.default,
            players=settings.players or self.open_scenario.seats,
            ticks=settings.max_ticks,
            mode=settings.mode,
            observers=settings.observers,
            open=True,
            lockstep=settings.lockstep,
            starting_seconds=starting_seconds(self.open_scenario),
            script=self._script_for(self.catalogue.default, self.open_scenario),
        )
        return self._add(config, self._open_public, None)

    async def create(
        self,
        request: Create,
        replay: Path | None = None,
        scenario: AnyScenario | None = None,
        share: Share | None = None,
    ) -> tuple[Match, str]:
        """A new match and its admin token. One with a `replay` of its own is never resumed.

        A `scenario` takes the place of the request's map. `share` is charged for loading it.
        """
        if denial := self._no_room():
            raise denial
        name = request.map or self.catalogue.default

        def load() -> PublicScenario:
            chosen = scenario or self.catalogue.load(name, request.players, request.rules)
            return PublicScenario(chosen)

        share = share or Share()
        reading_seconds = self.catalogue.reading_seconds(name, request.players)
        share.job_seconds = max(share.job_seconds, reading_seconds)
        public = await self.services.scheduler.set_up(share, load)
        players = request.players or public.scenario.seats
        match_id, admin_token = self._new_id(), new_token()
        config = MatchConfig(
            id=match_id,
            name=request.name,
            map=name,
            players=players,
            ticks=min(request.ticks or self.settings.max_ticks, self.settings.max_ticks),
            mode=request.mode,
            speed=request.speed,
            deadline_ms=request.deadline_ms,
            paused=request.paused,
            observers=request.observers,
            lockstep=request.lockstep,
            starting_seconds=starting_seconds(public.scenario),
            password_digest=digest(request.password, salt=match_id),
            admin_digest=digest(admin_token),
            script=self._script_for(name, public.scenario),
            computers=seat_computers(request.computers, players),
        )
        match = self._add(config, public, request.seed)
        match.replay = replay or match.replay
        return match, admin_token

    def summary(self, match: Match) -> asyncio.Future[MatchResult]:
        """The end of a match that has not yet been freed."""
        return asyncio.shield(self._lives[match.config.id])

    def refresh_gauges(self) -> None:
        metrics = self.metrics
        metrics.connections.set(len(self.peers))
        metrics.overloaded.set(self.overloaded)
        states = [match.state for match in self.matches.values()]
        for state in _STATES:
            metrics.matches.labels(state).set(states.count(state))
        metrics.lag.seconds = {
            (match_id, seat.player): seat.peer.lag_seconds
            for match_id, match in self.matches.items()
            for seat in match.roster.seats
            if seat.peer
        }

    def _script_for(self, map: str, scenario: AnyScenario) -> ScriptLabel | None:
        scripts = self.services.scripts
        runs = scripts and runs_scripts(scenario) and self.catalogue.is_operators(map)
        return scripts.label if scripts and runs else None

    def _no_room(self) -> Denied | None:
        if self._closing:
            return Denied("try_again", "the server is stopping")
        if len(self.matches) >= self.settings.max_matches:
            return Denied("server_full", f"the limit is {self.settings.max_matches} matches")
        if self.overloaded:
            return Denied("overloaded", "the server is behind with the matches that it has")
        return None

    def _new_id(self) -> str:
        while (match_id := secrets.token_hex(4)) in self.matches or match_id in self._recovering:
            pass
        return match_id

    def _add(self, config: MatchConfig, public: PublicScenario, seed: int | None) -> Match:
        if denial := self._no_room():
            raise denial
        match = Match(self.services, config, public, secrets.randbits(53) if seed is None else seed)
        log("match_created", match=config.id, name=config.name, map=config.map, mode=config.mode)
        self._host(match)
        return match

    def _host(self, match: Match) -> None:
        self.matches[match.config.id] = match
        self._lives[match.config.id] = asyncio.create_task(self._live(match))

    async def _live(self, match: Match) -> MatchResult:
        summary = await match.run()
        del self.matches[match.config.id], self._lives[match.config.id]
        self.results[match.config.id] = summary.over
        if len(self.results) > _RESULTS_KEPT:
            del self.results[next(iter(self.results))]
        return summary

    async def _recover(self, lock: MatchLock, resume_info: ResumeInfo) -> None:
        match_id = resume_info.config.id
        try:
            match = await Match.recover(self.services, lock, resume_info)
        except FatalTickError as error:
            aside = lock.set_aside()
            log("match_set_aside", level=logging.ERROR, match=match_id, cause=error, file=aside)
            self.results[match_id] = Over(match_id, 0, "failed", (), str(error))
        except Exception as error:
            if isinstance(error, InputError | OSError):
                log("cannot_resume", level=logging.ERROR, match=match_id, cause=error)
            else:
                log_failure("cannot_resume", error, match=match_id)
            # The next start may have more room, later rules or the script. A bad replay stays bad.
            passing = isinstance(
                error, OSError | MemoryError | LaterRulesError | ScriptMissingError
            )
            kept = passing and not isinstance(error, FileNotFoundError)
            (lock.release if kept else lock.discard)()
            self.results[match_id] = Over(match_id, 0, "failed", (), "it could not be resumed")
        else:
            log("match_resumed", match=match_id, tick=match.tick_loop.tick)
            self._host(match)
        del self._recovering[match_id]
