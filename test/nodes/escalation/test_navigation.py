"""Places, Nav2's actions and its keep-out mask, through real nodes. The action servers are ours."""

import math
from array import array

import pytest
from geometry_msgs.msg import TransformStamped
from nav2_msgs.action import DockRobot, NavigateToPose
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from support.patient import PatientGraph
from support.system2 import SENSORS, finish_tell, see, start_tell, tell
from tf2_msgs.msg import TFMessage

from system1_agent.nodes.base.transforms import kept


class Server:
    """Each goal waits until the test ends it."""

    def __init__(self, graph, action, name):
        self._graph, self._action, self.goals = graph, action, []
        self._server = ActionServer(
            graph.node,
            action,
            name,
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    async def _execute(self, goal):
        self.goals.append((goal, ended := Future(executor=self._graph.node.executor)))
        await ended
        return ended.result()

    def next_goal(self):
        self._graph.wait(lambda: self.goals, "a goal")
        self.goal, self._ended = self.goals.pop()
        return self.goal

    def end(self, how, **fields):
        getattr(self.goal, how)()
        self._ended.set_result(self._action.Result(**fields))


def stand_at(graph, x):
    def transform():
        link = graph.stamped(TransformStamped(child_frame_id="base_link"), "map")
        link.transform.translation.x = float(x)
        return TFMessage(transforms=[link])

    graph.stream("tf", transform, rate=10)
    graph.wait(lambda: f"x {x:.1f} m" in tell(graph, "where are you")[1], "localisation")


@pytest.fixture(scope="module")
def graph():
    settings = {"mode": "guard", "sensors": SENSORS, "dock": {"id": "hall_dock"}}
    with PatientGraph({**settings, "cmd_vel": {"timeout": 10}}) as graph:
        graph.nav2, graph.docking = (
            Server(graph, NavigateToPose, "navigate_to_pose"),
            Server(graph, DockRobot, "dock_robot"),
        )
        see(graph)
        stand_at(graph, 5)
        assert tell(graph, "this is the kitchen") == (0, "This is the kitchen.\n")
        yield graph


def test_nav2_drives_to_a_place_a_stop_cancels_that_and_its_error_comes_in_words(graph):
    going = start_tell(graph.namespace, "go to the kitchen")
    goal = graph.nav2.next_goal()
    assert (goal.request.pose.header.frame_id, goal.request.pose.pose.position.x) == ("map", 5)
    code, said = tell(graph, "stop")
    assert code == 0 and said.startswith("Stopped.\n")  # a slow confirmation is remarked on
    graph.wait(lambda: goal.is_cancel_requested, "the cancellation")
    graph.nav2.end("canceled")
    assert finish_tell(graph, going)[0] == 1

    going = start_tell(graph.namespace, "go to the kitchen")
    graph.nav2.next_goal()
    graph.decides("idle")
    graph.nav2.end("abort", error_code=208)
    assert finish_tell(graph, going) == (
        1,
        "failed: navigate_to_pose failed: there is no path (code 208)\n",
    )

    going = start_tell(graph.namespace, "go to the kitchen")
    graph.nav2.next_goal()
    graph.nav2.end("succeed")
    assert finish_tell(graph, going) == (0, "went to the kitchen\n")


def test_a_goal_that_fails_names_what_held_the_robot(graph):
    graph.drive(math.nan)
    graph.decides("stop", "bad_command")
    going = start_tell(graph.namespace, "go to the kitchen")
    graph.nav2.next_goal()
    graph.nav2.end("abort", error_code=105)
    code, said = finish_tell(graph, going)
    assert code == 1 and f"(code 105). It was held: {graph.decides('stop').reason}" in said
    graph.drive(0.0)
    graph.decides("idle")


def test_the_margin_is_given_up_only_while_nav2_steers_into_the_dock(graph):
    docking = start_tell(graph.namespace, "go charge")
    goal = graph.docking.next_goal()
    assert goal.request.dock_id == "hall_dock"
    graph.drive(0.2)
    graph.decides("go")
    goal.publish_feedback(DockRobot.Feedback(state=3))
    graph.decides("slow", "docking")
    graph.docking.end("abort", error_code=904)  # whose `success` is still true
    code, said = finish_tell(graph, docking)
    assert code == 1 and "failed to detect dock" in said
    graph.decides("go")


def test_zones_are_published_outlive_every_node_and_nav2s_mask_holds_too(graph):
    masks = graph.record(OccupancyGrid, "system1/keepout_mask", kept())
    assert tell(graph, "stay out of the kitchen")[0] == 0
    assert graph.wait(lambda: masks)[-1].data.count(100) == pytest.approx(1257, rel=0.05)
    filters = graph.record(CostmapFilterInfo, "system1/costmap_filter_info", kept())
    info = graph.wait(lambda: filters)[-1]
    assert (info.type, info.base, info.multiplier) == (0, 0.0, 1.0)
    assert info.filter_mask_topic == f"{graph.namespace}/system1/costmap_mask"
    planned = graph.record(OccupancyGrid, info.filter_mask_topic, kept())
    stand_at(graph, 3.0)
    graph.wait(lambda: planned and planned[-1].data.count(100) > 1330, "a wider mask for Nav2")
    stand_at(graph, 3.85)
    graph.drive(0.2)
    graph.decides("stop", "keep_out")
    graph.drive(0.0)
    graph.decides("idle")
    assert (
        "It is still held: it is at the edge of a keep-out zone"
        in tell(graph, "why did you stop")[1]
    )
    graph.drive(0.2)
    old = graph.signal("arbiter")
    graph.wait(lambda: graph.pid("arbiter") not in (None, old), "a new arbiter")
    graph.diagnosis("escalation", "connected")
    graph.decides("stop", "keep_out")
    graph.wait(lambda: tell(graph, "allow the kitchen")[0] == 0, "the zone's end")
    graph.decides("go")

    mask = OccupancyGrid(data=array("b", [100] * 400))
    mask.header.frame_id, mask.info.resolution, mask.info.width, mask.info.height = (
        "map",
        0.05,
        20,
        20,
    )
    mask.info.origin.position.x, mask.info.origin.position.y = 4.0, -0.5
    graph.publish("keepout_filter_mask", mask, kept())
    graph.decides("stop", "keep_out")
