"""A habit's whole life through real nodes: camera judge, arbiter, escalation server and planner."""

import json
import signal
from array import array

import numpy as np
from sensor_msgs.msg import Image
from support.model_server import MODEL, ModelServer, answer
from support.patient import PatientGraph
from support.pictures import colour_model, live

from system1_agent import msg
from system1_agent.cli.main import main

MOUNT = {"x": 0.15, "z": 0.12, "pitch": 0.25}
RED, BLUE = (200, 60, 40), (40, 60, 200)  # to the model, blocked and free


def show(graph, colour, *, toy=False):
    """A floor of that colour with a dark mark."""
    picture = np.full((120, 160, 3), colour, np.uint8)
    picture[70:90, 60:100] //= 3
    if toy:
        picture[62:80, 72:88] = (240, 240, 60)
    layout = {"width": 160, "height": 120, "step": 480, "encoding": "rgb8"}
    frames = (Image(data=array("B", frame.tobytes()), **layout) for frame in live(picture))
    graph.stream("image", lambda: graph.stamped(next(frames)), 10)


def happens(graph, name):
    return graph.next(graph.events, lambda event: event.name == name, name)


def test_releases_become_a_habit_that_holds_for_its_picture_alone(tmp_path, capsys):
    eye = {"type": "camera", "topic": "image", "mount": MOUNT, "timeout": 10}
    eye["model"] = str(colour_model(tmp_path))

    def habits():
        assert main(["habits", "--json", "--file", str(graph.storage)]) == 0
        return [(h["standing"], h["answer"]) for h in json.loads(capsys.readouterr().out)["habits"]]

    def stands():
        graph.drive(0.0)
        graph.decides("idle")

    def drives_onto(colour, **scene):
        """From rest, so that what follows rests on this scene and on no earlier frame."""
        stands()
        # Its answer shows that the server has taken its picture of the scene before this one.
        graph.trigger("system1/landmark")
        show(graph, colour, **scene)
        since = graph.node.get_clock().now().to_msg()
        is_new = lambda s: (s.sec, s.nanosec) > (since.sec, since.nanosec)  # noqa: E731
        for _ in range(2):
            graph.next(judgments, lambda judgment: is_new(judgment.captured), "a picture")
        graph.drive(0.5)

    def meets(name, **scene):
        drives_onto(RED, **scene)
        return happens(graph, name)

    def wait_for_links():
        graph.diagnosis("habits", "with pictures")
        graph.diagnosis("escalation", "connected")
        graph.diagnosis("verdicts", "the planner decides")

    def drives_over_it():
        drives_onto(BLUE)
        outcome = graph.next(outcomes, lambda one: one.answer == "release", "its outcome")
        assert outcome.result == "progress"
        return outcome.by

    with ModelServer(answer("ask_operator")) as server:
        planner = server.settings(deadline=30)
        settings = {"sensors": {"eye": eye}, "planner": planner, "habits": {"repeats": 2}}
        # It creeps over released ground, which would take most of this test's time.
        settings |= {"robot": {"creep_speed": 0.4}, "cmd_vel": {"timeout": 3}}
        with PatientGraph(settings, {"deliberation.memory.habits.FRESH": 10}) as graph:
            outcomes = graph.record(msg.Outcome, "system1/outcomes")
            judgments = graph.record(msg.Judgment, "system1/judgments")
            wait_for_links()
            for _ in range(2):
                meets("operator_needed")
                stands()
                assert graph.trigger("system1/release").success
                assert drives_over_it() == "operator"
            graph.wait(lambda: habits() == [("active", "release")], "the habit")

            old = graph.signal("escalation", signal.SIGTERM)
            graph.wait(lambda: graph.pid("escalation") not in (None, old), "a new server")
            wait_for_links()
            assert meets("verdict").detail.startswith("release, by the habit")
            assert drives_over_it() == "habit" and len(server.requests) == 2

            meets("operator_needed", toy=True)
            assert graph.decides("stop", "camera") and len(server.requests) == 3

            def traced():
                return "".join(part.read_text() for part in graph.storage.glob("traces/*/*.jsonl"))

            for kept in ("Evidence:", '\\"answer\\": \\"ask_operator\\"', MODEL, "drove over"):
                graph.wait(lambda kept=kept: kept in traced(), f"{kept} in the trace")
