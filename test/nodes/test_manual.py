"""The manual against a running graph."""

import re
import sys

import yaml
from std_msgs.msg import Float32
from support.graph import Graph
from support.manual import PAGES, blocks

from system1_agent.nodes.startup.children import start_child, stop_children


def test_the_judge_example_stops_the_robot_and_every_topic_is_documented():
    settings = yaml.safe_load(blocks("docs/how-to/extending.md", "yaml")[0])
    settings["sensors"]["eye"] = {"type": "camera", "topic": "eye", "authority": "advise"}
    with Graph(settings) as graph:
        namespace = ["--ros-args", "-r", f"__ns:={graph.namespace}"]
        code = blocks("docs/how-to/extending.md", "python")[0]
        judge = start_child([sys.executable, "-c", code, *namespace])
        try:
            graph.stream("person_distance", lambda: Float32(data=9.0))
            graph.drive(0.3)
            graph.sends(0.3)
            graph.stream("person_distance", lambda: Float32(data=0.2))
            assert graph.decides("stop", "obstacle").sensor == "people"
        finally:
            stop_children([judge])

        def offered():
            names = (
                graph.node.get_topic_names_and_types() + graph.node.get_service_names_and_types()
            )
            own = [name for name, _ in names if name.startswith(f"{graph.namespace}/system1/")]
            return {
                name.removeprefix(f"{graph.namespace}/").partition("/_action")[0] for name in own
            }

        def tabled(pages):
            rows = re.findall(r"^\| (`.*?) \|", "".join(p.read_text() for p in pages), re.MULTILINE)
            return set(re.findall(r"`(system1/[a-z/_]+)`", "".join(rows)))

        promised = tabled(page for page in PAGES if page.name == "interfaces.md")
        promised.remove("system1/planner/consult")  # this robot has no planner
        graph.wait(lambda: offered() >= promised, f"all of {promised}")
        assert offered() <= tabled(PAGES)
