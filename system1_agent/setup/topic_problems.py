"""Whether a sensor's messages come at all, of the right type, and in time."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from itertools import pairwise

from ..perception.sensor_type import installed_hint
from ..perception.stamps import MAX_AGE, MAX_LEAD
from ..settings.sensor import SensorSettings
from ..vocabulary import Problem, TopicSample, warning
from .graph_sample import GraphSample

_SET_CLOCKS = "keep the machines' clocks in step with chrony"


def short(message_type: str) -> str:
    return message_type.rpartition("/")[2]


def connection_problem(
    name: str,
    sensor: SensorSettings,
    topic: TopicSample,
    types: Collection[str],
    heard: GraphSample,
    may_be_silent: bool,
) -> Problem | None:
    """`types` is empty where any will do."""
    if not topic.publishers:
        others = [heard.relative(t.name) for t in heard.of_type(types) if t.publishers]
        instead = f", or set its topic to one of {', '.join(others[:6])}" if others else ""
        return Problem(name, f"nothing publishes {topic.name}", f"start its driver{instead}")
    for publisher in topic.publishers:
        if types and publisher.type not in types:
            wanted = " or ".join(map(short, types))
            symptom = f"{publisher.node} publishes {short(publisher.type)}, and not {wanted}"
            key = "compressed" if publisher.type.endswith("Image") and "Image" in wanted else "type"
            return Problem(name, symptom, f"correct its topic or its {key}")
        if sensor.qos == "reliable" and not publisher.reliable:
            symptom = f"{publisher.node} publishes best effort, which `qos: reliable` never hears"
            return Problem(name, symptom, "set qos: best_effort")
    if not topic.messages and not (may_be_silent and topic.is_known):
        remedy = (
            "set on_change: true if it sends only changes" if hasattr(sensor, "on_change") else ""
        )
        symptom = f"{topic.publishers[0].node} is there, but {topic.name} is silent"
        symptom += installed_hint(topic)
        return Problem(name, symptom, remedy or "look at that driver's log and its wiring")
    return None


def delay_of(topic: TopicSample, sensor: SensorSettings) -> float:
    """How old the judge will take a reading to be when it arrives."""
    age = topic.age
    return max(age if age is not None and -MAX_LEAD <= age <= MAX_AGE else 0.0, sensor.latency)


def timing_problems(name: str, sensor: SensorSettings, topic: TopicSample) -> Iterator[Problem]:
    if getattr(sensor, "on_change", False):
        return
    age, delay, period = topic.age, delay_of(topic, sensor), topic.period
    if topic.stamps and age is None:
        yield warning(name, "its stamps are zero", "stamp them in the driver, or set its latency")
    elif age is not None and not -MAX_LEAD <= age <= MAX_AGE:
        side = "behind" if age > 0 else "ahead of"
        symptom = f"its clock is {abs(age):.1f} s {side} this one, so arrival times are used"
        yield warning(name, symptom, f"{_SET_CLOCKS}, or set its latency")
    if period is None:
        yield Problem(name, "only one reading came", "raise its driver's rate")
        return
    longest = max(later - earlier for earlier, later in pairwise(topic.arrivals))
    longer = f"or set timeout: {math.ceil((max(2.5 * period, longest) + delay) * 10) / 10:g}"
    stale = f"and is stale after {sensor.timeout:g} s"
    if period + delay <= sensor.timeout < longest + delay:
        symptom = f"it paused for {longest:.2f} s, {stale}: such a pause stops the robot"
        yield warning(name, symptom, f"look for an overloaded link or processor, {longer}")
    elif period + delay > sensor.timeout and period > delay:
        symptom = f"it is slow: a reading comes every {period:.2f} s, {stale}"
        yield Problem(name, symptom, f"raise its driver's rate, {longer}")
    elif period + delay > sensor.timeout:
        symptom = f"a reading is {delay:.2f} s old on arrival, by delay or a clock offset, {stale}"
        yield Problem(name, symptom, f"{_SET_CLOCKS}, {longer}")
