"""The speed table calls a miss a miss."""

import pytest

from benchmarks._speed_table import rows


def span(median=10.0, p99=20.0, processor=15.0, pss=140.0, own=100.0, **more):
    twice = {"processor": processor, "pss": pss, "own": own}
    figures = {key: {"arbiter": value, "camera_judge": value} for key, value in twice.items()}
    return {"median": median, "p99": p99, "samples": 200, "warnings": {}, **figures, **more}


MET = {
    "steady": {
        "stopping": span(),
        "cruising": span(),
        "standing": span(processor=5),
        "turtlebot4": span(processor=30),
        "yardstick stopping": span(median=10.5, p99=28, pss=150),
        "yardstick cruising": span(processor=31),
        "yardstick standing": span(processor=5.2),
    },
    "turtlebot3": {
        "stopping": span(pss=60),
        "cruising": span(processor=5, trace=140),
        "standing": span(processor=3, trace=0),
        **{
            f"yardstick {n}": span(processor=10, pss=100)
            for n in ("stopping", "cruising", "standing")
        },
    },
    "defaults": span(),
    "start": {"decision": [1.0, 2.0, 4.0], "motion": [2.0, 3.0, 4.0]},
    "model": span(median=19, model=95),
    "rates": {"early": span(age=10), "late": span(age=12, processor=60)},
    "sensors": {"early": span(age=90), "late": span(None, None, age=80, samples=0)},
    "core": {"decisions": 10**6, "own": [100, 101], "milliseconds": [0.3, 0.31]},
    "soak": {"minutes": 20.0, "first": span(), "last": span(own=104)},
}


def missed(**parts):
    return [measure for measure, *_, met in rows(MET | parts) if met != "yes"]


def test_figures_within_their_targets_are_met():
    assert len(rows(MET)) == 18
    assert missed() == []


@pytest.mark.parametrize(
    ("part", "change", "measure"),
    [
        ("steady", {"stopping": span(p99=29)}, "frame to"),
        ("steady", {"stopping": span(pss=151)}, "memory"),
        ("steady", {"cruising": span(processor=32)}, "driving"),
        ("steady", {"standing": span(processor=5.3)}, "standing"),
        ("steady", {"turtlebot4": span(processor=32)}, "TurtleBot"),
        ("turtlebot3", {"stopping": span(pss=66)}, "memory"),
        ("turtlebot3", {"standing": span(processor=4.1, trace=0)}, "processor, standing"),
        ("turtlebot3", {"standing": span(processor=3, trace=11)}, "trace, standing"),
        ("defaults", {"median": 11}, "profile"),
        ("start", {"decision": [1.0, 3.1, 4.0]}, "start"),
        ("model", {"p99": 41}, "language model"),
        ("model", {"model": 30}, "language model"),
        ("rates", {"late": span(age=30)}, "rates"),
        ("rates", {"late": span(age=10, processor=151)}, "rates"),
        ("core", {"own": [100, 106]}, "core"),
        ("soak", {"last": span(median=10.6)}, "minutes"),
    ],
)
def test_each_target_can_be_missed(part, change, measure):
    (only,) = missed(**{part: MET[part] | change})
    assert measure in only
