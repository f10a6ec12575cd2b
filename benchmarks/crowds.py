"""The crowd study as published, and under our default policy. `--plot FILE` draws the tracks."""

import argparse
from pathlib import Path
from statistics import mean

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.report import DATA, Row, show
from benchmarks.study import Result, load_study, play

DEFAULT = "queue_pass_right"
POLICIES = ("direct_wait", "alternating_slide", DEFAULT)
CASES = ("return", "counterflow")
COLOURS = {"hall": "#0072b2", "mine": "#d55e00"}


def _ours(result: Result) -> str:
    return (
        f"{result.completed} in {result.ticks} ticks; stall {result.worst_stall}; "
        f"path {result.path_ratio:.3f}x; p95 deviation {result.p95_deviation:.1f}"
    )


def _theirs(published: dict) -> str:
    return (
        f"{published['completed']} in {published['ticks']} ticks; "
        f"stall {published['max_stall_ticks']}; path {published['mean_path_ratio']:.3f}x; "
        f"p95 deviation {published['p95_max_deviation']:.1f}"
    )


def reproduces(result: Result, published: dict) -> bool:
    return (
        result.completed == published["completed"]
        and abs(result.ticks - published["ticks"]) <= 2
        and abs(result.path_ratio - published["mean_path_ratio"]) <= 0.01
    )


def matches_or_beats(result: Result, published: dict) -> bool:
    """Compared to the digits that were published."""
    return (
        result.completed == published["completed"]
        and result.ticks <= published["ticks"]
        and result.worst_stall <= published["max_stall_ticks"]
        and round(result.path_ratio, 3) <= round(published["mean_path_ratio"], 3)
        and round(result.p95_deviation, 1) <= round(published["p95_max_deviation"], 1)
    )


def _stress(study: dict, as_published: bool) -> Row:
    results = [play(study, case, DEFAULT, as_published) for case in study["stress"]]
    done, ticks = sum(each.completed for each in results), mean(each.ticks for each in results)
    stall, ratio = max(each.worst_stall for each in results), mean(r.path_ratio for r in results)
    deviation, published = max(max(each.deviations) for each in results), study["stress_summary"]
    if as_published:
        met = abs(ticks - published["mean_ticks"]) <= 2
        met &= abs(ratio - published["mean_path_ratio"]) <= 0.01
    else:
        met = stall <= published["worst_stall"] and ratio <= published["mean_path_ratio"]
        met &= deviation <= published["worst_max_deviation"]
    line = "{:,} in {:.1f} ticks; stall {}; path {:.3f}x; worst deviation {:.1f}"
    keys = ("journeys", "mean_ticks", "worst_stall", "mean_path_ratio", "worst_max_deviation")
    return Row(
        f"Study, 1,000 seeds: {DEFAULT + ' as published' if as_published else 'our default'}",
        line.format(done, ticks, stall, ratio, deviation),
        line.format(*(published[key] for key in keys)),
        met and done == published["journeys"],
    )


def measure() -> list[Row]:
    study, rows = load_study(DATA), []
    for case in CASES:
        for policy in POLICIES:
            result, published = (
                play(study, study[case], policy, True),
                study[case]["results"][policy],
            )
            name = f"Study, {case}: {policy} as published"
            rows.append(Row(name, _ours(result), _theirs(published), reproduces(result, published)))
        result = play(study, study[case], DEFAULT, False)
        met = matches_or_beats(result, published)
        rows.append(Row(f"Study, {case}: our default", _ours(result), _theirs(published), met))
    return [*rows, _stress(study, True), _stress(study, False)]


def plot(path: Path) -> None:
    """A panel for each case and policy, drawn at twice the size and scaled down to smooth it."""
    study, (width, height), top = load_study(DATA), (760, 480), 56
    columns = [(policy, policy, True) for policy in POLICIES] + [("our default", DEFAULT, False)]
    image = Image.new("RGB", (width * 2, (height + top) * len(columns)), "white")
    pen = ImageDraw.Draw(image)
    for column, case in enumerate(CASES):
        for row, (name, policy, as_published) in enumerate(columns):
            result = play(study, study[case], policy, as_published)
            corner = np.array([column * width, row * (height + top)])
            title = f"{case}, {name}: {result.completed} of 30 in {result.ticks} ticks"
            pen.text(tuple(corner + 24), title, fill="black", font_size=26)
            for track, goal in zip(result.tracks, study[case]["goals"], strict=True):
                points = (track - (700, 1030)) * (1, -1) + corner + (0, top)
                pen.line(points.ravel().tolist(), COLOURS[goal], 2)
                pen.circle(points[0].tolist(), 5, COLOURS[goal])
    image.reduce(2).quantize(64).save(path, optimize=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, metavar="FILE")
    target = parser.parse_args().plot
    plot(target) if target else show(measure())
