"""Kits that send their sonars as one array, a bumper of their own, and a bare voltage."""

from itertools import cycle

import pytest
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float32, Float32MultiArray, UInt8
from support.bench import FRONT, REAR
from support.graph import Graph

from system1_agent.arbitration.safety.battery import BatteryLevel
from system1_agent.ros_data.conversion import battery_from_message
from system1_agent.settings.rules import BatterySettings


def test_they_guard_the_robot_without_a_node_of_the_owners():
    array = {"topic": "sonars", "unit": "cm"}
    sensors = {
        "front": {**FRONT, **array, "value": "data[0]"},
        "rear": {**REAR, **array, "value": "data[1]"},
        "bumper": {"type": "bumper", "topic": "bumps", "value": "data"},
    }
    battery, jitter = {"voltage_topic": "voltage", "volts": [9.6, 12.6]}, cycle([0.0, 0.1])
    with Graph({"sensors": sensors, "battery": battery, "impacts": {"pause": 60}}) as graph:
        graph.stream("sonars", lambda: Float32MultiArray(data=[300 + next(jitter), 9.0]))
        graph.stream("bumps", lambda: UInt8(data=0))
        graph.stream("voltage", lambda: Float32(data=10.1))
        graph.drive(0.3)
        graph.decides("slow", "low_battery")
        graph.drive(-0.3)
        assert graph.decides("stop", "obstacle").sensor == "rear"
        graph.stream("bumps", lambda: UInt8(data=2))
        graph.drive(0.3)
        assert graph.decides("stop", "impact").sensor == "bumper"
        graph.stream("sonars", lambda: Float32MultiArray(data=[300.0]))
        graph.diagnosis("rear", "has no item data[1]")


def test_a_voltage_stands_in_for_a_percentage_that_is_missing():
    for percentage, level in ((0.0, 0.5), (float("nan"), 0.5), (0.25, 0.25)):
        message = BatteryState(voltage=11.1, percentage=percentage)
        assert battery_from_message(message, (9.6, 12.6)).level == pytest.approx(level)


@pytest.mark.parametrize(("levels", "is_low"), [((0.1, 0.11), False), ((0.25, 0.19), True)])
def test_a_positive_current_is_charging_unless_the_level_falls(levels, is_low):
    battery = BatteryLevel()
    for time, level in enumerate(levels + levels[1:] * 5):
        reading = battery_from_message(BatteryState(percentage=level, current=1.0, present=True))
        list(battery.take(time, reading, BatterySettings()))
    assert reading.charging and battery.is_low == is_low
