"""`system1 init` and `system1 doctor` on a live graph."""

import json
import subprocess
import sys

from rclpy.qos import DurabilityPolicy, QoSProfile
from support.bench import FRONT
from support.graph import twist
from support.heard import transforms
from support.patient import PatientGraph

from system1_agent.settings import load_settings

SYSTEM1 = [sys.executable, "-c", "from system1_agent.cli.main import main; exit(main())"]


def system1(graph, *words):
    command = [*SYSTEM1, *map(str, words), "--namespace", graph.namespace, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        graph.wait(lambda: process.poll() is not None, words[0])
        return process.returncode, json.loads(process.stdout.read())


def test_init_writes_a_file_that_doctor_passes_until_the_arbiter_is_bypassed(tmp_path):
    file = tmp_path / "mine.yaml"
    with PatientGraph({"sensors": {"front": FRONT}}) as graph:
        kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        graph.publish("tf_static", transforms(nose=(0.12, 0, 0.05, 0)), kept)
        graph.sonar("front", 2.0, frame="nose")
        graph.drive(0.0)
        graph.decides("idle")

        assert system1(graph, "init", file)[1]["sensors"] == {"front": "range"}
        assert load_settings(file).sensors["front"].mount.x == 0.12
        status, found = system1(graph, "doctor", file)
        assert (status, found["fit"]) == (0, True), found
        assert [(j["sensor"], 0 < j["share"] <= 1) for j in found["judges"]] == [("front", True)]
        assert found["share"] > found["judges"][0]["share"]
        assert not any(sent.linear.x or sent.angular.z for sent in graph.sent)

        graph.stream("cmd_vel", twist)
        status, found = system1(graph, "doctor", file)
        assert (status, found["fit"]) == (1, False)
        assert "probe publishes" in found["problems"][0]["symptom"]
