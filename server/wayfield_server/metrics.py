"""What `/metrics` shows. Each server has a registry of its own."""

import math
import time
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

_SECONDS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_TICKS = (1, 2, 3, 5, 10, 20, 50, 100)
_DROPS = (
    "bad_hello",
    "bad_password",
    "bad_version",
    "frame_too_long",
    "hello_timeout",
    "internal",
    "replaced",
    "server_full",
    "shutdown",
    "slow_reader",
    "timeout",
    "too_many_faults",
)


class LoopHistogram(Collector):
    """For the event loop alone. The library's own takes two locks, in every tick of every match."""

    def __init__(self, name: str, meaning: str) -> None:
        self._name, self._meaning, self._bounds = f"wayfield_{name}", meaning, (*_SECONDS, math.inf)
        self._counts, self._sum, self._created = [0] * len(self._bounds), 0.0, time.time()

    def observe(self, value: float) -> None:
        self._counts[bisect_left(self._bounds, value)] += 1
        self._sum += value

    def collect(self) -> Iterator[Metric]:
        buckets = zip(map(floatToGoString, self._bounds), accumulate(self._counts[:]), strict=True)
        family = HistogramMetricFamily(self._name, self._meaning, [*buckets], self._sum)
        family.add_sample(f"{self._name}_created", {}, self._created)
        yield family


class LoopCounter(Collector):
    """A counter for the event loop alone, likewise. Add to its `value`."""

    def __init__(self, name: str, meaning: str) -> None:
        self._name, self._meaning = f"wayfield_{name}", meaning
        self._created, self.value = time.time(), 0

    def collect(self) -> Iterator[Metric]:
        yield CounterMetricFamily(self._name, self._meaning, self.value, created=self._created)


class SeatLags(Collector):
    """Replace `seconds` whole. A library gauge for each of 600 seats would hold up the loop."""

    def __init__(self) -> None:
        self.seconds: Mapping[tuple[str, int], float] = {}  # by match and player

    def collect(self) -> Iterator[Metric]:
        name, labels = "wayfield_seat_lag_seconds", ("match", "player")
        family = GaugeMetricFamily(name, "A seat's last round trip", labels=labels)
        for (match, player), seconds in self.seconds.items():
            family.add_metric((match, str(player)), seconds)
        yield family


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)

        self.tick_seconds = LoopHistogram("tick_seconds", "Time to step, record and encode")
        self.lateness = LoopHistogram("tick_lateness_seconds", "How late real-time ticks began")
        self.overruns = self._counter("tick_overruns", "Ticks that began a whole tick late")
        self.deadlines = self._counter("step_deadlines", "Step-mode ticks that a seat missed")
        self.route_waits = self._histogram("route_wait_ticks", "Waits for a route", _TICKS)
        self.round_trips = self._histogram("round_trip_seconds", "Heartbeat round trips")
        self.sent_bytes = LoopCounter("sent_bytes", "Message bytes sent")
        self.received_bytes = self._counter("received_bytes", "Message bytes received")
        self.skipped_views = self._counter("skipped_views", "Views withheld from slow readers")
        self.drops = self._counter("drops", "Connections that the server closed", "reason")
        self.errors = self._counter("errors", "Messages answered with an error", "code")
        self.orders = self._counter("orders", "Orders by their answer", "result")
        self.finished = self._counter("finished_matches", "Matches that ended", "reason")
        self.connections = self._gauge("connections", "Open connections")
        self.matches = self._gauge("matches", "Matches by state", "state")
        self.overloaded = self._gauge("overloaded", "1 while new matches are refused")
        self.lag = SeatLags()
        for collector in (self.tick_seconds, self.lateness, self.sent_bytes, self.lag):
            self.registry.register(collector)
        for reason in _DROPS:
            self.drops.labels(reason)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, namespace="wayfield", registry=self.registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, namespace="wayfield", registry=self.registry)

    def _histogram(
        self, name: str, meaning: str, buckets: tuple[float, ...] = _SECONDS
    ) -> Histogram:
        return Histogram(
            name, meaning, namespace="wayfield", registry=self.registry, buckets=buckets
        )
