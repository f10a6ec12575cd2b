"""Run every benchmark, or those named, and print one table."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.report import measure_topic, show

TOPICS = (
    "ticks",
    "piles",
    "routing",
    "hulls",
    "finish_lines",
    "crowds",
    "scorecard",
    "fights",
    "view_bytes",
    "clones",
    "levels",
    "learning",
    "scripts",
    "replay",
    "server",
    "neighbours",
    "lockstep",
    "crashes",
    "viewer",
)


if __name__ == "__main__":
    # One at a time, and each in a new process, so that none inherits another's memory or threads.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = [row for found in pool.map(measure_topic, sys.argv[1:] or TOPICS) for row in found]
    show(rows)
    sys.exit(any(row.met is not None and not row.met for row in rows))
