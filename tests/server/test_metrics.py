"""The event loop's own collectors say what the library's would."""

import re

import prometheus_client as library

from wayfield_server.metrics import Metrics


def text(registry, name):
    lines = library.generate_latest(registry).decode().splitlines()
    return [re.sub(r"_created \S+$", "_created", line) for line in lines if name in line]


def test_they_read_as_the_librarys_do():
    ours, theirs = Metrics(), library.CollectorRegistry()
    shared = {"namespace": "wayfield", "registry": theirs}
    bounds = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
    times = library.Histogram(
        "tick_seconds", "Time to step, record and encode", buckets=bounds, **shared
    )
    for seconds in (0, 0.0005, 0.0006, 0.02, 10, 11):
        ours.tick_seconds.observe(seconds)
        times.observe(seconds)
    ours.sent_bytes.value += 7
    library.Counter("sent_bytes", "Message bytes sent", **shared).inc(7)
    ours.lag.seconds = {("m1", 0): 0.25}
    lag = library.Gauge(
        "seat_lag_seconds", "A seat's last round trip", ("match", "player"), **shared
    )
    lag.labels("m1", 0).set(0.25)
    for name in ("tick_seconds", "sent_bytes", "seat_lag"):
        assert text(ours.registry, name) == text(theirs, name) != []
