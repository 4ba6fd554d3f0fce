import re
from dataclasses import replace

import pytest
from PIL import Image
from support.track import robot, run_episode

from benchmarks._episode_report import write_debrief
from system1_agent.agent import Agent
from system1_agent.sim.robot import Hardware
from system1_agent.sim.track import load_scenario
from system1_agent.sim.track.scenario import FOLDER
from system1_agent.vocabulary import Action, Decision, Mode, Step, Velocity

BASIC = sorted(file.stem for file in FOLDER.glob("*.yaml"))  # which every change must pass
PAIRS = [
    (name, scenario)
    for name in ("demo", "rover")
    for scenario in BASIC
    if load_scenario(scenario, robot(name), 0).suits(robot(name))
]


class Parked:
    def step(self, time, inputs):
        return Step(Decision(time, Mode.GUARD, Velocity(), Velocity(), Velocity(), Action.STOP))


@pytest.mark.parametrize(("name", "scenario"), PAIRS)
def test_passes(track, name, scenario):
    assert run_episode(track, name, scenario).result.failure == ""


def test_the_rover_skips_only_what_it_has_no_sensor_for():
    skipped = {scenario for scenario in BASIC if ("rover", scenario) not in PAIRS}
    assert skipped == {"reversing", "low_object", "drop_ahead", "drop_at_angle"}
    assert [scenario for name, scenario in PAIRS if name == "demo"] == BASIC


@pytest.mark.parametrize(
    ("scenario", "failure"),
    [("glass", "touched pane"), ("low_object", "touched object"), ("drop_at_angle", "fell")],
)
def test_a_guard_that_only_observes_fails(track, scenario, failure):
    unguarded = replace(load_scenario(scenario, robot("rover"), 0), mode=Mode.OBSERVE)
    assert run_episode(track, "rover", unguarded).result.failure == f"stop: {failure}"


@pytest.mark.parametrize("scenario", BASIC)
def test_a_parked_robot_passes_nothing(track, scenario):
    drawn = load_scenario(scenario, robot("rover"), 0)
    episode = run_episode(track, "rover", replace(drawn, time_limit=5), guard=Parked())
    assert episode.result.failure.startswith(next(iter(drawn.legs)))


def test_a_compressed_camera_is_covered_like_a_raw_one(track):
    settings, said = robot("jetbot").changed({"mode": "guard"}), set()
    (name,) = settings.sensors
    settings = settings.changed({f"sensors.{name}.compressed": True})

    class Listening(Agent):
        def step(self, time, inputs):
            step = super().step(time, inputs)
            said.update(judgment.label for judgment in step.judgments)
            return step

    scenario = load_scenario("camera_covered", settings, 0)
    track.run(scenario, settings, Hardware(), 0, Listening(settings))
    assert {"free", "covered"} <= said


def test_a_seed_repeats_whatever_ran_before(track, tmp_path):
    # Not the demo robot: its pictures differ by a few levels, which can tip a close judgment.
    first, other, again = (run_episode(track, "rover", "glass", seed) for seed in (1, 2, 1))
    assert again.result.gap == pytest.approx(first.result.gap, abs=1e-3)
    assert again.result.seconds == first.result.seconds
    assert other.result.gap != pytest.approx(first.result.gap, abs=1e-3)

    write_debrief(first, tmp_path / "episode")
    assert re.search(r"stop: \w+ sonar", (tmp_path / "episode.log").read_text())
    assert len(Image.open(tmp_path / "episode.png").getcolors(10**6)) > 100
