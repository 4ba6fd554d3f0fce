"""Holds what the speed benchmark measured against its targets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from statistics import median
from typing import Any

COLUMNS = ("measure", "target", "measured", "met")
YARDSTICK = "c4c6bbb"  # the release that times, shares of a core and memory are held against
DEMO, TURTLEBOT3 = (1.0, 1.0, 1.0), (0.6, 0.4, 0.65)  # times its driving, standing and memory
TRACE = {"cruising": 150.0, "standing": 10.0}  # MB an hour
START = 3.0  # s
BUSY_FACTOR, BUSY_CORE = 2.0, 80.0  # and the % of a core that counts as busy
LOAD, FLAT = 10, 0.05
QUEUE_FACTOR = 1.5  # by which a later age may exceed an earlier one that was as noisy
Figures = Mapping[str, Any]
Row = tuple[str, str, str, bool]


def rows(parts: Mapping[str, Figures]) -> list[list[str]]:
    """Of the parts that are there. Those that are held against `steady` need it too."""
    return [[*texts, "yes" if is_met else "NO"] for *texts, is_met in _rows(parts)]


def _rows(parts: Mapping[str, Figures]) -> Iterator[Row]:
    if steady := parts.get("steady"):
        yield from _against("demo robot", "frame", steady, DEMO)
        ours, theirs = (_all(steady[n], "processor") for n in ("turtlebot4", "yardstick cruising"))
        said = f"{ours:.1f}% of a core, against {theirs:.1f}%"
        yield "TurtleBot 4: processor", "the yardstick's demo robot's", said, ours <= theirs
    if burger := parts.get("turtlebot3"):
        yield from _against("TurtleBot 3", "scan", burger, TURTLEBOT3)
        for span, most in TRACE.items():
            grows, measure = burger[span]["trace"], f"TurtleBot 3: trace, {span}"
            yield measure, f"{most:g} MB an hour", f"{grows:.0f} MB an hour", grows <= most
    if steady and (defaults := parts.get("defaults")):
        measure = "that latency without the camera driver's profile"
        yield _frames(measure, defaults, steady["yardstick stopping"])
    if start := parts.get("start"):
        said = f"{_spread(start['decision'])}; it may move after {_spread(start['motion'])}"
        yield "start to first decision", f"{START:g} s", said, median(start["decision"]) <= START
    if steady and (model := parts.get("model")):
        yield _model(model, steady["stopping"])
    for name in ("rates", "sensors"):
        if steady and name in parts:
            yield _load(name, parts[name], steady["stopping"])
    if core := parts.get("core"):
        measure = f"{core['decisions']:,} decisions through the core"
        yield _flat(measure, core["own"], core["milliseconds"], digits=3)
    if soak := parts.get("soak"):
        ends = soak["first"], soak["last"]
        measure = f"{soak['minutes']:.0f} minutes through the nodes"
        yield _flat(measure, [_all(e, "own") for e in ends], [e["median"] for e in ends], digits=1)


def _against(robot: str, reading: str, spans: Figures, limits: tuple[float, ...]) -> Iterator[Row]:
    yield _frames(
        f"{robot}: {reading} to lowered command", spans["stopping"], spans["yardstick stopping"]
    )
    measures = (
        ("processor, driving", "cruising", "processor", "% of a core"),
        ("processor, standing", "standing", "processor", "% of a core"),
        ("memory (PSS)", "stopping", "pss", " MB"),
    )
    for (measure, span, key, unit), most in zip(measures, limits, strict=True):
        ours, theirs = _all(spans[span], key), _all(spans[f"yardstick {span}"], key)
        said = f"{ours / theirs:.2f} times: {ours:.1f}{unit}, against {theirs:.1f}"
        yield f"{robot}: {measure}", f"{most:g} times the yardstick's", said, ours <= most * theirs


def _frames(measure: str, ours: Figures, theirs: Figures) -> Row:
    ratios = [ours[key] / theirs[key] for key in ("median", "p99")]
    return (
        measure,
        "the yardstick's, at the median and the 99th percentile",
        f"{ratios[0]:.2f} and {ratios[1]:.2f} times: {_latency(ours)}, against {_latency(theirs)}",
        max(ratios) <= 1,
    )


def _model(busy: Figures, quiet: Figures) -> Row:
    is_quick = all(busy[key] <= BUSY_FACTOR * quiet[key] for key in ("median", "p99"))
    return (
        "that latency while the language model keeps a core busy",
        "twice the quiet figure",
        f"{_latency(busy)}; the model took {busy['model']:.0f}% of a core",
        is_quick and busy["model"] >= BUSY_CORE,
    )


def _load(name: str, loaded: Figures, usual: Figures) -> Row:
    early, late = loaded["early"], loaded["late"]
    cost = _all(late, "processor") / _all(usual, "processor")
    full = sorted(key.removeprefix("load of ") for key in late["warnings"] if "load of " in key)
    dropping = (
        f"{', '.join(full)} reported dropped messages" if full else "none reported dropped messages"
    )
    moving = (
        f"frames took {late['median']:.0f} ms" if late["samples"] else "it kept below its speed"
    )
    return (
        f"ten times the {name}",
        "ten times the processor, and no queue",
        f"{cost:.1f} times; judgments were {early['age']:.0f} ms old, and later {late['age']:.0f}; "
        f"{dropping}; {moving}",
        cost <= LOAD and late["age"] <= QUEUE_FACTOR * early["age"],
    )


def _flat(measure: str, memory: list[float], latency: list[float], digits: int) -> Row:
    growths = [last / first - 1 for first, last in (memory, latency)]
    return (
        measure,
        f"memory and latency flat within {FLAT:.0%}",
        f"{memory[0]:.1f} to {memory[1]:.1f} MB ({growths[0]:+.1%}); "
        f"{latency[0]:.{digits}f} to {latency[1]:.{digits}f} ms ({growths[1]:+.1%})",
        max(growths) <= FLAT,
    )


def _latency(figures: Figures) -> str:
    return f"{figures['median']:.1f} and {figures['p99']:.1f} ms, of {figures['samples']} samples"


def _spread(seconds: list[float]) -> str:
    return f"{median(seconds):.1f} s ({min(seconds):.1f} to {max(seconds):.1f})"


def _all(figures: Figures, key: str) -> float:
    return float(sum(figures[key].values()))
