"""The report says what to change, and never how to lose a stop for something real."""

import re

import pytest
from support.bench import echo, felt
from support.recordings import TracedBench, system1, toward_walls, write_bag

from system1_agent.cli import report
from system1_agent.recording.replay.advice import advise
from system1_agent.vocabulary import Move, Order


def advice_for(bench, tmp_path, capsys):
    said = system1(capsys, "report", bench.close(), "--out", tmp_path / "page.html", "--json")[1]
    return said, (tmp_path / "page.html").read_text(encoding="utf-8")


def with_gaps(tmp_path, gap, count=3):
    bench = TracedBench(tmp_path / "traces", "front", "imu")
    bench.run(1, x=0.2, imu=None)  # the start-up
    for _ in range(count):
        bench.run(2, imu=felt())
        bench.run(gap, imu=None)
    bench.run(2, imu=felt())
    return bench


def test_a_late_sensor_gets_a_timeout_that_a_replay_has_tried(tmp_path, capsys):
    bench = with_gaps(tmp_path, 0.75)
    bench.run(1, front=echo(0.08))
    said, page = advice_for(bench, tmp_path, capsys)
    late, wall = said["advice"]
    assert (said["stops"], late["stops"], late["setting"]) == (4, 3, "sensors.imu.timeout: 1.0")
    assert late["remedy"].startswith("removes all 3, and no other decision changes.")
    assert (wall["rule"], wall["setting"]) == ("obstacle", "")
    assert "3 stops: <bdi>imu arrives late" in page and "settled by System 1</a>" not in page
    assert "front sonar 0.08 m (ahead)" in page


def test_a_sensor_that_is_away_for_long_gets_a_repair_and_no_setting(tmp_path, capsys):
    (advice,) = advice_for(with_gaps(tmp_path, 4), tmp_path, capsys)[0]["advice"]
    assert not advice["setting"] and "Check its driver" in advice["remedy"]


def test_no_marker_on_the_route_hides_another(tmp_path, capsys):
    page = advice_for(with_gaps(tmp_path, 0.75, count=8), tmp_path, capsys)[1]
    route = page.partition("The route from above")[2].partition("</svg>")[0]
    pins = [complex(float(x), float(y)) for x, y in re.findall(r'cx="(.*?)" cy="(.*?)"', route)]
    assert len(pins) == 8
    assert min(abs(a - b) for n, a in enumerate(pins) for b in pins[:n]) > 42


@pytest.mark.parametrize(("margin", "differs"), [(0.4, True), (0.1, False)])
def test_a_bag_is_shown_before_and_after_a_setting(tmp_path, capsys, margin, differs):
    bag, config = write_bag(tmp_path / "bag", toward_walls()), tmp_path / "robot.yaml"
    config.write_text("sensors: {front: {type: range, topic: front, mount: {x: 0.15}}}")
    said = system1(capsys, "replay", bag, "--config", config, "--set", f"robot.margin={margin}")[1]
    assert ("replayed   0.00 m/s" in said) == differs != ("decisions are the same" in said)
    assert "Stops: 1 before, 1 after." in said


def test_a_timeout_that_no_replay_could_try_is_not_advised(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(report, "advise", lambda *given: advise(*given[:2], lambda _: ()))
    (advice,) = advice_for(with_gaps(tmp_path, 0.75), tmp_path, capsys)[0]["advice"]
    assert not advice["setting"] and "Check its driver" in advice["remedy"]


def test_a_group_of_stops_has_words_of_its_own_and_links_to_them(tmp_path, capsys):
    bench = TracedBench(tmp_path / "traces", "front", "imu")
    for _ in range(2):
        bench.run(2, x=0.2, imu=felt())
        bench.run(0.3, imu=felt("lifted"))
    bench.give(Order("1", Move.STOP))
    bench.run(2)
    said, page = advice_for(bench, tmp_path, capsys)
    (advice,) = said["advice"]
    assert advice["setting"] == "inferences.lifting: false" and "removes all 2" in advice["remedy"]
    assert 'href="#incident-2"' in page.partition("What to change")[2].partition("</ul>")[0]
    assert said["stops_a_minute"] == pytest.approx(60 * 3 / said["duration"])
    assert 0.3 < said["lost_share"] < 0.7 and "of the distance lost" in page
