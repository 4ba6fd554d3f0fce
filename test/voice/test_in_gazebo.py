"""A spoken command, a keep-out zone and a low battery, in Gazebo and through the real nodes."""

import math
import os
import time
from dataclasses import replace

import pytest
import yaml
from sensor_msgs.msg import BatteryState
from support.speech import over_motors, spoken
from support.system2 import start_tell
from support.track import robot

from system1_agent.settings import load_settings
from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.robot import Hardware, SimulatedRobot
from system1_agent.sim.ros import real_nodes
from system1_agent.sim.scene import WORLD, Scene, Stage
from system1_agent.vocabulary import Command, Pose, Velocity
from system1_agent.voice.hearing import RATE
from tools.whisper_model import sandbox_whisper

PATIENCE = 90.0  # simulated seconds


class Drive:
    def __init__(self, body, nodes, folder):
        self.body, self.nodes, self.folder = body, nodes, folder
        self.path, self.events = [], []

    def until(self, condition, *inputs):
        give_up = self.body.time + PATIENCE
        while not condition():
            step = self.nodes.step(self.body.time, [*self.body.advance(), *inputs])
            self.body.command(step.decision.sent)
            self.decision = step.decision
            self.events += [event.detail for event in step.events]
            self.path.append(self.at)
            assert self.body.time < give_up and not self.body.truth.touching, (
                step.decision,
                self.events,
            )

    @property
    def at(self):
        return complex(self.body.truth.pose.x, self.body.truth.pose.y)

    def tell(self, text):
        telling = start_tell("", text)
        self.until(lambda: telling.poll() is not None)
        assert telling.returncode == 0, telling.communicate()


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    folder, demo = tmp_path_factory.mktemp("voice"), robot("demo")
    os.mkfifo(folder / "microphone")
    sonars = {name: demo.sensors[name] for name in ("front", "left", "right")}
    settings = replace(demo, sensors=sonars).changed(
        {
            "mode": "guard",
            "planner.backend": "none",
            "places.frame": "odom",
            "places.radius": 0.3,
            "dock.when_low": True,
            "voice.enabled": True,
            "voice.max_delay": 300,
            "voice.model": str(sandbox_whisper()),
            "voice.microphone": f"cat {folder / 'microphone'}",
            "voice.speaker": f"tee -a {folder / 'said'}",
        }
    )
    (config := folder / "robot.yaml").write_text(yaml.safe_dump(settings.to_dict()))
    with Gazebo(WORLD) as gazebo, real_nodes(config, {}) as nodes:
        Stage(gazebo).show(Scene())
        drive = Drive(
            SimulatedRobot(gazebo, load_settings(config), Hardware(), Pose(), 0), nodes, folder
        )
        drive.tell("auto mode")
        yield drive


def test_a_spoken_go_forward_one_metre_then_come_back(drive):
    sound, said = (
        over_motors(spoken("Robot, go forward one metre, then come back.")),
        drive.folder / "said",
    )
    # The sound comes all at once, and must not seem to have begun before the change of mode's stop.
    spoken_by = time.monotonic() + len(sound) / 2 / RATE
    drive.until(lambda: time.monotonic() > spoken_by)
    (drive.folder / "microphone").write_bytes(sound)
    # Recognition takes the wall's time, so the simulation's patience begins with the motion.
    while abs(drive.at) < 0.01 and not said.exists():
        pause = drive.body.time + 1
        drive.until(lambda pause=pause: drive.body.time > pause)
    drive.until(lambda: said.exists() and said.read_text())
    assert said.read_text().endswith("came back to where it started\n")
    assert max(at.real for at in drive.path) == pytest.approx(1, abs=0.1) and abs(drive.at) < 0.15


def test_a_teleop_cannot_enter_a_zone_and_a_low_battery_brings_the_robot_back(drive):
    for text in (
        "forward 1.2 m",
        "this is the nursery",
        "back up 0.7 m",
        "stay out of the nursery",
    ):
        drive.tell(text)
    nursery, teleop, drive.path = max(drive.path, key=abs), Command(Velocity(0.5)), []

    def is_at_the_zone():
        """It also stands until it has heard TF, which it listens to only once there is a zone."""
        decision = drive.decision
        is_held = (decision.rule, decision.action) == ("keep_out", "stop")
        return is_held and "may be anywhere" not in decision.reason

    drive.until(is_at_the_zone, teleop)
    pushed_until = drive.body.time + 1
    drive.until(lambda: drive.body.time > pushed_until, teleop)
    assert 0.3 + 0.15 - 0.05 < min(abs(at - nursery) for at in drive.path) < 0.65

    battery = drive.nodes._node.create_publisher(BatteryState, "battery_state", 1)

    def is_back():
        battery.publish(BatteryState(percentage=0.18, present=True))
        return any(event.startswith("docking") for event in drive.events)

    drive.until(is_back)
    assert "docking done: is back at its start, but is not charging yet" in drive.events
    assert abs(drive.at) < 0.2 and abs(math.remainder(drive.body.truth.pose.yaw, math.tau)) < 0.3
