"""A real HC-SR04's log, published as ROS messages, through the real nodes."""

import csv
from bisect import bisect_right
from itertools import cycle, groupby

from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Range
from support.graph import Graph, twist

from system1_agent import msg
from system1_agent.nodes.base.messages import to_stamp
from system1_agent.vocabulary import seconds

SPEED, START = 0.3, 10.0


def test_it_stops_for_the_wall_and_not_for_the_noise(data):
    with (data / "sonar/training2.csv").open() as file:
        rows = list(csv.DictReader(file))
    times = [START + float(row["time"]) for row in rows]
    front = {"type": "range", "topic": "front", "mount": {"x": 0.15}}
    settings = {"use_sim_time": True, "sensors": {"front": front}, "stuck": {"time": 600}}
    # The log runs faster than time, also while an arbiter that was stalled drops its commands.
    with Graph({**settings, "cmd_vel": {"timeout": 10}}) as graph:
        early = cycle(range(1, 9))
        graph.stream("/clock", lambda: Clock(clock=to_stamp(float(next(early)))))
        graph.stream("odom", Odometry)
        graph.stream("system1/orders", msg.Order)
        refusals = graph.record(msg.Report, "system1/reports")
        graph.next(refusals)
        graph.next(graph.decisions)  # or the only one at the start could be lost to discovery
        clock = Clock(clock=to_stamp(START))
        graph.stream("/clock", lambda: clock)
        graph.drive(SPEED)
        graph.next(graph.decisions, lambda decision: seconds(decision.stamp) == START, "the clock")
        # While the clock stands only news is sent, and the first may be lost to discovery.
        jitter = cycle((0.0, 0.02))
        graph.stream("front", lambda: Range(range=float(rows[0]["sonar1"]) + next(jitter)))
        graph.wait(lambda: graph.decisions and graph.decisions[-1].rule == "obstacle", "the wall")
        for topic in ("front", "odom", "system1/orders"):
            graph.stream(topic, None)
        for count, (time, row) in enumerate(zip(times, rows, strict=True)):
            clock.clock = to_stamp(time)
            reading = Range(range=float(row["sonar1"]), min_range=0.02, max_range=4.0)
            reading.header.stamp = clock.clock
            graph.publish("/clock", clock)
            graph.publish("odom", Odometry())  # the wheels are off the ground
            graph.publish("front", reading)
            graph.publish("cmd_vel_in", twist(SPEED))
            # The clock waits for the refusal of an empty order, which queues behind the reading.
            # A decision would not do, since the newest clock and command overtake that queue.
            if count % 2:  # two readings take less than the sonar's timeout
                graph.publish("system1/orders", msg.Order(id=str(count)))
                graph.next(refusals, lambda each, n=count: each.order_id == str(n), "the arbiter")
        graph.catch_up()
        decisions = [d for d in graph.decisions if seconds(d.stamp) > times[0]]

    def wall(decision):
        return float(rows[bisect_right(times, seconds(decision.stamp) + 1e-6) - 1]["range"])

    near = [d.sent.linear.x for d in decisions if wall(d) < 0.115]
    far = [d.sent.linear.x for d in decisions if wall(d) > 1.0]
    assert len(near) > 10 and not any(near)
    assert len(far) > 100 and sum(far) / len(far) > 0.9 * SPEED
    assert sum(is_stop for is_stop, _ in groupby(speed == 0 for speed in far)) <= 1
