"""A real TurtleBot 3's bag, through the judges and the arbiter with the shipped robot file."""

from pathlib import Path

from system1_agent.agent import Agent
from system1_agent.perception.imu import imu_reading
from system1_agent.perception.lidar import scan_reading
from system1_agent.recording.bags.bag import Bag
from system1_agent.ros_data import conversion
from system1_agent.settings import load_settings
from system1_agent.vocabulary import Command

PICKED_UP = 34.0  # s; by the look of its IMU's readings, as the bag has no labels
TOPICS = {
    "/scan": lambda m, _: scan_reading("lidar", m),
    "/imu": lambda m, _: imu_reading("imu", m),
    "/odom": conversion.odometry_from_message,
    "/cmd_vel": lambda m, _: Command(conversion.velocity_from_message(m)),
}


def test_it_drives_unhindered_until_it_is_picked_up(data):
    settings = load_settings(Path(__file__).parents[3] / "config/turtlebot3.yaml")
    agent = Agent(settings.changed({"sensors.lidar.mount.x": -0.03}))
    with Bag(data / "bags/turtlebot3_lab") as bag:
        start = bag.start
        decisions = [
            agent.step(time, [TOPICS[topic](message, time)]).decision
            for time, topic, message in bag.messages(TOPICS)
        ]

    driving = [d for d in decisions if d.time - start < PICKED_UP and not d.wanted.is_zero]
    assert sum(d.sent == d.wanted for d in driving) > 0.95 * len(driving)
    lifted = [d.time - start for d in decisions if d.rule == "lifted"]
    assert PICKED_UP < lifted[0] < PICKED_UP + 2
