"""What `/metrics` shows. Each server has a registry of its own."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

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


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)

        self.tick_seconds = self._histogram("tick_seconds", "Time to step, record and encode")
        self.lateness = self._histogram("tick_lateness_seconds", "How late real-time ticks began")
        self.overruns = self._counter("tick_overruns", "Ticks that began a whole tick late")
        self.deadlines = self._counter("step_deadlines", "Step-mode ticks that a seat missed")
        self.route_waits = self._histogram("route_wait_ticks", "Waits for a route", _TICKS)
        self.round_trips = self._histogram("round_trip_seconds", "Heartbeat round trips")
        self.sent_bytes = self._counter("sent_bytes", "Message bytes sent")
        self.received_bytes = self._counter("received_bytes", "Message bytes received")
        self.skipped_views = self._counter("skipped_views", "Views withheld from slow readers")
        self.drops = self._counter("drops", "Connections that the server closed", "reason")
        self.errors = self._counter("errors", "Messages answered with an error", "code")
        self.orders = self._counter("orders", "Orders by their answer", "result")
        self.finished = self._counter("finished_matches", "Matches that ended", "reason")
        self.connections = self._gauge("connections", "Open connections")
        self.matches = self._gauge("matches", "Matches by state", "state")
        self.overloaded = self._gauge("overloaded", "1 while new matches are refused")
        self.lag = self._gauge("seat_lag_seconds", "A seat's last round trip", "match", "player")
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
