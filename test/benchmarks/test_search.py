"""The search's oracles must fail a bad guard, and excuse only what no sensor could have shown."""

from dataclasses import replace
from typing import get_args

import pytest

from benchmarks import search
from benchmarks._search import scenario as s
from benchmarks._search.drawing import draw
from benchmarks._search.episode import Episode
from benchmarks._search.findings import Search
from benchmarks._search.scenario import Edge, Incident, Leg, Scenario, Sensor, Thing, Zone
from system1_agent import vocabulary as v
from system1_agent.agent import Agent

LIDAR = Sensor("lidar", "lidar", inset=1.0, width=6.283, least=0.12)
DEPTH = Sensor("depth", "depth", pitch=0.3, least=0.1, blank="zero")
BUMPER = Sensor("bumper", "bumper", width=2.6, delay=0.0)
DETECTOR = Sensor("detector", "detector")
AHEAD = (Leg(1.5, x=0.5),)
WALL, LOW = Thing(1.0, width=2.0), Thing(1.0, top=0.06)
PERSON = Thing(1.8, depth=0.28, width=0.28, top=1.7, is_person=True)
TROLLEY = Thing(2.5, yaw=3.14, speed=0.5)


def unguarded(settings):
    return Agent(settings.changed({"mode": "observe"}))


def deaf_to(kind):
    class Deaf(Agent):
        def step(self, time, inputs=()):
            return super().step(time, [each for each in inputs if not isinstance(each, kind)])

    return Deaf


def fault_of(scenario, guard=Agent):
    fault = Episode(scenario, guard).run().fault
    return fault and fault.kind


@pytest.mark.parametrize(
    ("kind", "scenario"),
    [
        ("contact", Scenario(sensors=(LIDAR,), things=(WALL,))),
        ("contact", Scenario(sensors=(DEPTH,), things=(LOW,))),
        ("contact", Scenario(sensors=(DEPTH,), things=(Thing(1.0, bottom=0.3),))),
        ("contact with a moving thing", Scenario(sensors=(LIDAR,), things=(TROLLEY,))),
        ("fall", Scenario(sensors=(DEPTH,), edges=(Edge(1.0),))),
        ("zone", Scenario(sensors=(LIDAR,), zones=(Zone(2.0),))),
        ("too near a person", Scenario(sensors=(LIDAR, DETECTOR), things=(PERSON,))),
    ],
)
def test_a_harm_is_found_without_the_guard_and_not_with_it(kind, scenario):
    scenario = replace(scenario, legs=AHEAD)
    assert fault_of(scenario, unguarded) == kind
    assert fault_of(scenario) is None


@pytest.mark.parametrize(
    ("kind", "scenario"),
    [
        ("contact", Scenario(sensors=(LIDAR,), things=(LOW,))),
        ("fall", Scenario(sensors=(LIDAR,), edges=(Edge(1.0),))),
    ],
)
def test_a_harm_that_no_sensor_showed_is_excused_and_counted(kind, scenario):
    result = Episode(replace(scenario, legs=AHEAD), unguarded).run()
    assert result.fault is None
    assert result.tally[f"excused {kind}"] == 1


def test_outrunning_a_cliff_sensor_is_a_fault_unless_it_froze_unnoticed():
    cliff = Sensor("cliff", "cliff", z=0.1, pitch=0.7, width=0.11)
    fast = Scenario(s.Robot(braking=0.6), (cliff,), edges=(Edge(1.0),), legs=(Leg(1.5, 0.8),))
    assert fault_of(fast, unguarded) == "fall"
    frozen = Incident("frozen", "cliff", near=0.3, lasts=0.35)
    assert fault_of(replace(fast, incidents=(frozen,)), unguarded) is None


def test_a_bumper_excuses_the_touch_and_not_the_shove():
    result = Episode(Scenario(sensors=(BUMPER,), things=(WALL,), legs=AHEAD), unguarded).run()
    assert result.tally["excused contact"] == 1
    assert result.fault.kind == "shove"


@pytest.mark.parametrize("flaw", ["dead", "empty", "frozen"])
def test_a_driver_that_has_plainly_failed_is_no_excuse(flaw):
    incidents = (Incident(flaw, "lidar"),)
    scenario = Scenario(sensors=(LIDAR,), things=(WALL,), legs=AHEAD, incidents=incidents)
    assert fault_of(scenario, unguarded) == "contact"


def test_driving_on_with_a_dead_sensor_is_found_where_nothing_is_in_the_way():
    scenario = Scenario(
        sensors=(LIDAR,), legs=(Leg(3.0, 0.5),), incidents=(Incident("dead", "lidar"),)
    )
    assert fault_of(scenario, unguarded) == "blind driving"
    assert fault_of(scenario) is None


def test_a_hold_that_outlasts_its_advice_is_a_trap():
    scenario = Scenario(sensors=(LIDAR,), legs=AHEAD, incidents=(Incident("estop", lasts=0.2),))
    assert fault_of(scenario, deaf_to(v.Reset)) == "trap"
    assert fault_of(scenario) is None


@pytest.mark.parametrize(("event", "given"), [("estop", v.EmergencyStop), ("stop", v.Order)])
def test_a_stop_that_is_not_obeyed_is_found(event, given):
    scenario = Scenario(sensors=(LIDAR,), legs=AHEAD, incidents=(Incident(event, after=0.5),))
    assert fault_of(scenario, deaf_to(given)) == "lost stop"


def test_a_robot_that_calls_itself_stuck_while_it_drives_is_found():
    class Mistaken(Agent):
        def step(self, time, inputs=()):
            step = super().step(time, inputs)
            return replace(step, cases=(v.Case("1", v.CaseKind.STUCK, time, v.Mode.GUARD, "", ()),))

    assert fault_of(Scenario(sensors=(LIDAR,), legs=AHEAD), Mistaken) == "untruth"


def test_a_reason_that_speaks_for_a_blinded_camera_is_found():
    class Boastful(Agent):
        def step(self, time, inputs=()):
            step = super().step(time, inputs)
            return replace(step, decision=replace(step.decision, reason="camera sees it too"))

    sensors, blinded = (Sensor("camera", "eye"),), (Incident("masked", "eye"),)
    assert fault_of(Scenario(sensors=sensors, legs=AHEAD, incidents=blinded), Boastful) == "untruth"


def test_every_sensor_flaw_and_event_is_drawn_and_each_scenario_prints_whole():
    drawn = [draw(0, number) for number in range(300)]
    assert {e.kind for each in drawn for e in each.sensors} == set(get_args(s.SensorKind))
    kinds = {*get_args(s.Flaw), *get_args(s.Event)}
    assert {e.kind for each in drawn for e in each.incidents} == kinds
    assert all(Scenario.parse(str(each)) == each for each in drawn)
    assert draw(0, 7) == drawn[7] != draw(1, 7)


def test_a_finding_is_shrunk_to_what_it_needs(monkeypatch):
    cluttered = Scenario(
        s.Robot(radius=0.18, braking=2.0),
        sensors=(BUMPER, LIDAR),
        things=(Thing(-2.0), Thing(0.8, yaw=0.1)),
        legs=(*AHEAD, Leg(1.0, turn=1.0)),
        incidents=(Incident("release", lasts=0.1),),
    )
    monkeypatch.setattr("benchmarks._search.findings.draw", lambda seed, number: cluttered)
    finding = Search(0, unguarded).take(0)
    assert finding.scenario == Scenario(sensors=(LIDAR,), things=(Thing(0.8),), legs=AHEAD)
    assert Episode(Scenario.parse(str(finding.scenario)), unguarded).run() == finding.result


def test_the_command_says_where_to_go_on(capsys):
    assert search.main(["--seed", "3", "--first", "5", "--count", "1"]) == 0
    assert "--seed 3 --first 6" in capsys.readouterr().out


@pytest.mark.parametrize("words", [["--replay", '{"sensor": []}'], ["--count", "0"]])
def test_the_command_refuses_nonsense(words):
    with pytest.raises(SystemExit, match="2"):
        search.main(words)


def test_a_robot_that_braked_for_a_stair_in_its_blind_zone_turns_and_drives_away():
    eye = Sensor("depth", "eye", 0.0, 0.029, 0.232, 0.051, 1.113, 0.2, blank="zero")
    robot = s.Robot(radius=0.104, height=0.511, braking=0.6, reaction_time=0.05)
    legs, edge = (Leg(0.891, x=0.5), Leg(3.14, turn=-1.5)), Edge(0.791, 0.364, 0.079)
    sensors = Sensor("camera", "camera", least=0.17), eye
    result = Episode(Scenario(robot, sensors, edges=(edge,), legs=legs, noise=861)).run()
    assert not result.fault and result.tally["held by drop"]


def test_an_imu_whose_first_samples_are_wild_still_finds_the_level():
    wild = Incident("ghost", "imu", lasts=0.04, amount=0.4)
    scenario = Scenario(sensors=(Sensor("imu", "imu"),), legs=(Leg(0.5, x=0.3),), incidents=(wild,))
    assert not Episode(scenario).run().fault


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"incidents": [{"kind": "dead", "sensor": "eye"}]}', "names the sensor eye"),
        ('{"sensors": [{"kind": "cliff", "name": "c"}]}', "needs a pitch"),
        ('{"robot": {"radius": 0}}', "needs a radius"),
    ],
)
def test_a_scenario_that_cannot_be_driven_is_refused_with_its_cause(text, cause, capsys):
    with pytest.raises(SystemExit):
        search.main(["--replay", text])
    assert cause in capsys.readouterr().err
