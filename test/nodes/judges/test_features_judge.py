import pytest
from geometry_msgs.msg import TwistWithCovariance
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Bool, Float32MultiArray, String
from support.features import threshold_model
from support.graph import Graph

from system1_agent import msg
from system1_agent.perception.message_fields import field_value
from system1_agent.vocabulary import InputError


def test_fields_are_read_from_any_kind_of_message():
    twist = TwistWithCovariance(covariance=[float(at) for at in range(36)])
    twist.twist.linear.x = 0.5
    assert field_value(twist, "twist.linear.x") == 0.5
    assert field_value(twist, "covariance[7]") == 7
    assert field_value(JointState(effort=[1.0, 2.0]), "effort[1]") == 2
    assert field_value(Bool(data=True), "data") == 1


@pytest.mark.parametrize(
    ("message", "field", "complaint"),
    [
        (Imu(), "linear_aceleration.x", "did you mean linear_acceleration"),
        (Imu(), "orientation", "not a single number"),
        (Imu(), "orientation_covariance", "not a single number"),
        (Imu(), "orientation.x.real", "has no field"),
        (JointState(), "effort[0]", r"no item effort\[0\]"),
        (String(data="1"), "data", "not a single number"),
    ],
)
def test_a_field_that_is_no_number_is_named(message, field, complaint):
    with pytest.raises(InputError, match=complaint):
        field_value(message, field)


def test_two_topics_feed_a_model_that_stops_the_robot_and_is_swapped_while_driving(tmp_path):
    features = {
        "gap": {"field": "data[1]"},
        "shake": {"topic": "imu", "field": "linear_acceleration.x", "statistic": "std"},
    }
    first = threshold_model(tmp_path / "first")
    second = threshold_model(tmp_path / "second", labels=("fine", "wide"))
    unfit = threshold_model(tmp_path / "unfit", deciding="height")
    mine = {"type": "features", "topic": "array", "model": first, "features": features}
    settings = {
        "sensors": {
            "front": {"type": "range", "topic": "front", "mount": {"x": 0.15}, "timeout": 5},
            "mine": mine | {"timeout": 2},
        },
        "rules": {"too_near": {"label": "near", "consequence": "stop"}},
    }
    with Graph(settings) as graph:
        judgments = graph.record(msg.Judgment, "system1/judgments")
        graph.sonar("front", 3.0)
        graph.drive(0.2)
        graph.stream("array", lambda: Float32MultiArray(data=[0.0, 0.9]))
        graph.diagnosis("mine", "shake: nothing publishes imu")
        graph.stream("imu", Imu)
        graph.next(judgments, lambda judgment: judgment.label == "far")
        graph.sends(0.2)

        graph.stream("array", lambda: Float32MultiArray(data=[0.9, 0.25]))
        near = graph.next(judgments, lambda judgment: judgment.label == "near")
        assert near.reason == "near: gap 0.25 <= 0.5"
        graph.sends(0.0)

        refusal = graph.set("sensors.mine.model", unfit, "features_judge")
        assert not refusal.successful
        assert "it takes height" in refusal.reason
        graph.next(judgments, lambda judgment: judgment.label == "near")
        assert graph.set("sensors.mine.model", second, "features_judge").successful
        graph.next(judgments, lambda judgment: judgment.label == "fine")
        graph.sends(0.2)
