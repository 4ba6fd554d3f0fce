"""The trace as the real nodes write it: frames from one process, steps from another."""

import signal
from array import array

from sensor_msgs.msg import Image
from std_msgs.msg import Bool
from support.bench import CAMERA
from support.graph import Graph
from support.pictures import colour_model, live, pattern, raw

from system1_agent.recording.replay.opening import open_drive
from system1_agent.recording.replay.rerun import rerun


def test_frames_join_each_run_and_a_killed_arbiters_trace_replays_exactly(tmp_path):
    eye = {**CAMERA, "model": str(colour_model(tmp_path)), "timeout": 2.0}
    data = (array("B", raw(picture).data) for picture in live(pattern((20, 20, 220))))

    with Graph({"sensors": {"eye": eye}}) as graph:
        latest = graph.storage / "traces/latest"

        def frame():
            return graph.stamped(Image(encoding="rgb8", width=64, height=48, data=next(data)))

        def has_frames_after_the_stop():
            return any(each.frames and each.step.decision.latches for each in open_drive(latest))

        graph.stream("eye", frame, 10)
        graph.wait(latest.exists, "a trace")
        graph.drive(0.1)
        graph.sends(0.1)
        graph.publish_once("system1/estop", Bool(data=True))
        graph.wait(has_frames_after_the_stop, "frames in the trace")
        first = latest.resolve()
        graph.signal("arbiter", signal.SIGKILL)
        graph.wait(lambda: latest.resolve() != first, "a new run")
        assert graph.trigger("system1/reset").success
        graph.drive(0.0)
        graph.decides("idle")
        graph.drive(0.1)
        graph.wait(lambda: any(each.frames for each in open_drive(latest)), "frames in the new run")
        pairs = list(rerun(open_drive(first)))
    assert {"go", "stop"} <= {then.step.decision.action for then, _ in pairs}
    assert all(again.step == then.step and then.took > 0 for then, again in pairs)
